// What a dispatch packet and its kernel descriptor ask for, and the registers with which each wave starts.
#pragma once

#include "wave.h"

enum { MAX_USER_SCALARS = 32 };

// The layout of hsa_kernel_dispatch_packet_t.
struct dispatch_packet {
  uint16_t header, setup, workgroup_size[3], reserved;
  uint32_t grid_size[3], private_segment_size, group_segment_size;
  uint64_t kernel_object, kernarg_address, reserved_too, completion_signal;
};

struct dispatched_kernel {
  struct launch launch;
  struct dispatch_packet packet;
  uint64_t workgroup_count;
  uint32_t workgroups[3]; // in each dimension
  uint32_t entry;         // an offset in the code object
  enum architecture architecture;
  uint32_t wave_size, wave_count, lds_size, scratch_size, mode;
  uint32_t system_scalars; // the descriptor's COMPUTE_PGM_RSRC2
  uint32_t user_scalars[MAX_USER_SCALARS];
  _Alignas(64) uint32_t item_ids[MAX_WORKGROUP_SIZE]; // of a whole workgroup
};

// Why a kernel cannot start.
struct refusal {
  enum kernel_fault_kind kind;
  const char *reason; // NULL if it can
};

// The kernel must not move afterwards.
struct refusal kernel_prepare(struct dispatched_kernel *kernel, const struct launch *launch);

// From a group's id, sets its shape, its number of waves and their registers.
void kernel_start_waves(const struct dispatched_kernel *kernel, struct group_shared *group);
