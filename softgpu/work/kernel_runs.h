// The kernels that are running. They take turns in slices of about a millisecond, so that none can starve
// another, and several threads may run slices of one. Every function needs the monitor's lock.
#pragma once

#include "events.h"
#include "faults.h"

#include <sys/queue.h>

// Each queue has one, as it runs a kernel at a time.
struct kernel_run {
  struct fault_route route;
  struct grid *grid; // NULL while no kernel runs
  struct dispatch dispatch;
  struct executable **executables; // its own, and those that it has called into
  size_t executable_count;
  uint64_t start_time, next_progress_line; // in nanoseconds; the second counts from the first
  unsigned threads;
  bool all_taken; // its threads have all the workgroups that are left
  bool ending;    // it ends with the slices that are under way
  bool faulted;
  TAILQ_ENTRY(kernel_run) link;
};

// What is known of a packet from the moment at which HIP writes it.
struct submission {
  softhsa_mark mark;
  uint64_t time;
};

void kernel_run_start(struct kernel_run *run, const struct kernel *kernel,
                      const hsa_kernel_dispatch_packet_t *packet, uint64_t dispatch_id,
                      struct submission submission);
void kernel_run_interrupt(struct kernel_run *run);

// The kernel whose turn it is, or NULL if none has use for another thread.
struct kernel_run *kernel_run_next(void);

// Takes a place in the kernel, for one call of kernel_run_slice.
void kernel_run_join(struct kernel_run *run);

// Releases the lock meanwhile. Returns whether the kernel has ended.
bool kernel_run_slice(struct kernel_run *run);

bool kernels_are_running(void);
uint64_t kernels_instruction_count(void); // of those that have ended
uint64_t kernels_block_count(void);       // the blocks that have ended, of any kernel
void kernel_runs_forget_threads(void);    // in the child of a fork
