// What a dispatch packet and its kernel descriptor ask for, and the registers with which each wave starts.
#pragma once

#include "wave.h"

enum { MAX_WAVES = 16, MAX_USER_SCALARS = 32 };

// The layout of hsa_kernel_dispatch_packet_t.
struct dispatch_packet {
  uint16_t header, setup, workgroup_size[3], reserved;
  uint32_t grid_size[3], private_segment_size, group_segment_size;
  uint64_t kernel_object, kernarg_address, reserved_too, completion_signal;
};

struct kernel {
  struct launch launch;
  struct dispatch_packet packet;
  uint64_t workgroup_count;
  uint32_t workgroups[3]; // in each dimension
  uint32_t entry;         // an offset in the code object
  uint32_t wave_count, lds_size, scratch_size, mode;
  uint32_t system_scalars; // the descriptor's COMPUTE_PGM_RSRC2
  uint32_t user_scalars[MAX_USER_SCALARS];
  row_t item_ids[MAX_WAVES]; // of a whole workgroup
};

// NULL, or why the kernel cannot start. The kernel must not move afterwards.
const char *kernel_prepare(struct kernel *kernel, const struct launch *launch);

// Sets the registers of a workgroup's waves and gives their number, which is smaller at the grid's edges.
unsigned kernel_start_waves(const struct kernel *kernel, const uint32_t workgroup[3], struct wave *waves);
