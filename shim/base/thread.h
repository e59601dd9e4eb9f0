// What the wrappers keep for each thread.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/record.h"
#include "shim/base/layout.h"

// Under an audit library, all of it must fit into the few hundred bytes that the loader has to spare.
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

struct thread {
  struct record_tally *tally; // while it is NULL, each call goes through C
  uint64_t popped_at;         // the tally's calls after the last pop of a <<<>>> configuration
  int pending;                // 0 only if every slot of the model is
  uint64_t clock_lead;
};

_Static_assert(offsetof(struct thread, tally) == THREAD_TALLY &&
                   offsetof(struct thread, popped_at) == THREAD_POPPED_AT &&
                   offsetof(struct thread, pending) == THREAD_PENDING &&
                   offsetof(struct record_tally, calls) == TALLY_CALLS &&
                   offsetof(struct record_tally, reads) == TALLY_READS &&
                   offsetof(struct record_tally, running) == TALLY_RUNNING,
               "layout.h is out of step");

extern THREAD_LOCAL struct thread this_thread __attribute__((visibility("hidden")));

// Counts the calls that could have changed the thread's error. A success does no more than raise it.
static inline uint64_t thread_clock(void) {
  return this_thread.clock_lead + (this_thread.tally ? this_thread.tally->calls : 0);
}

// In one instruction, so that a call from a signal handler cannot come between the load and the store.
static inline void thread_count_one(uint64_t *counter) { // NOLINT(readability-non-const-parameter)
  __asm__ volatile("incq %0" : "+m"(*counter));
}

// The clock stays as it is.
void thread_set_tally(struct record_tally *tally);
