// The memory of one workgroup, in which workgroup after workgroup runs, and the turns that its waves take.
#pragma once

#include "kernel.h"

struct workgroup {
  struct workgroup *next; // in whichever list holds it
  uint64_t index, end;    // it runs the workgroups from index to before end
  uint32_t at_barrier;    // a bit for each wave
  size_t capacity;
  const struct dispatched_kernel *kernel;
  struct group_shared shared; // no wave is ready before it starts
  struct wave waves[];
};

// NULL if the host is out of memory.
struct workgroup *workgroup_acquire(const struct dispatched_kernel *kernel, struct grid_shared *grid);
void workgroup_release(struct workgroup *workgroup);

enum progress {
  WORKGROUP_BUSY,    // it has used its budget
  WORKGROUP_WAITING, // every wave that can run has slept
  WORKGROUP_ENDED,
  WORKGROUP_FAULTED, // see shared.fault
};

// Starts or continues workgroup number `index` until *instructions, to which it adds, has passed the limit.
// It leaves the kernel's floating-point mode loaded.
enum progress workgroup_run(struct workgroup *workgroup, uint64_t *instructions, uint64_t limit);
