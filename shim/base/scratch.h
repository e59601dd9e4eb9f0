// Memory that one thread has to itself, for what is too large for a small stack or for thread-local storage.
// It passes to a later thread with its contents. The child of a fork starts with none.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "shim/base/thread.h"

enum scratch_kind {
  SCRATCH_TEXT,
  SCRATCH_LINE,
  SCRATCH_TALLY,
  SCRATCH_ENTRIES,
  SCRATCH_WALKS,
  SCRATCH_PEEKS,
  SCRATCH_KINDS
};

enum { SCRATCH_TEXT_SIZE = 8192 };

struct scratch {
  struct scratch *next_spare;
  _Alignas(64) char memory[];
};

extern THREAD_LOCAL struct scratch *_Atomic held_scratch[SCRATCH_KINDS] __attribute__((visibility("hidden")));

__attribute__((cold)) struct scratch *scratch_obtain(enum scratch_kind kind, size_t size);
__attribute__((cold)) void scratch_make_spare(enum scratch_kind kind, struct scratch *block);

// Only a signal can come between the two halves, and its handler puts back what it takes.
static inline struct scratch *scratch_swap(enum scratch_kind kind, struct scratch *block) {
  struct scratch *before = atomic_load_explicit(&held_scratch[kind], memory_order_relaxed);
  atomic_store_explicit(&held_scratch[kind], block, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
  return before;
}

// Zeroed if it is new; NULL if there is no memory. Until it is put back, a signal handler gets another.
static inline void *scratch_take(enum scratch_kind kind, size_t size) {
  struct scratch *block = scratch_swap(kind, NULL);
  block = block ? block : scratch_obtain(kind, size);
  return block ? block->memory : NULL;
}

static inline void scratch_put(enum scratch_kind kind, void *memory) {
  struct scratch *displaced =
      memory ? scratch_swap(kind, (struct scratch *)((char *)memory - offsetof(struct scratch, memory)))
             : NULL;
  if (displaced && displaced->memory != memory)
    scratch_make_spare(kind, displaced);
}

void scratch_initialise(void);
void scratch_begin_child(void);
