// What the library keeps for each thread: the wrappers' counts, and memory.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "common/record.h"
#include "shim/base/layout.h"
#include "shim/base/system.h"

struct thread {
  struct record_thread *record; // while it is NULL, each call goes through C
  uint64_t popped_at;           // the record's calls after the last pop of a <<<>>> configuration
  int pending;                  // 0 only if every slot of the model is
  int device;                   // as the program last set it
  uint64_t clock_lead;          // how far thread_clock is ahead of the record's calls
};

_Static_assert(offsetof(struct thread, record) == THREAD_RECORD &&
                   offsetof(struct thread, popped_at) == THREAD_POPPED_AT &&
                   offsetof(struct thread, pending) == THREAD_PENDING &&
                   offsetof(struct thread, device) == THREAD_DEVICE &&
                   offsetof(struct record_thread, calls) == RECORDED_CALLS &&
                   offsetof(struct record_thread, reads) == RECORDED_READS &&
                   offsetof(struct record_thread, running) == RECORDED_RUNNING &&
                   offsetof(struct record_thread, return_address) == RECORDED_RETURN_ADDRESS,
               "layout.h is out of step");

extern THREAD_LOCAL struct thread this_thread __attribute__((visibility("hidden")));

// Counts the calls that could have changed the thread's error. A success does no more than raise it.
static inline uint64_t thread_clock(void) {
  return this_thread.clock_lead + (this_thread.record ? this_thread.record->calls : 0);
}

// In one instruction, so that a call from a signal handler cannot come between the load and the store.
static inline void thread_count_one(uint64_t *counter) { // NOLINT(readability-non-const-parameter)
  __asm__ volatile("incq %0" : "+m"(*counter));
}

// The clock stays as it is.
void thread_set_record(struct record_thread *record);

// Memory that one thread has to itself, for what is too large for a small stack or for thread-local storage.
// A block passes to a later thread with its contents. The child of a fork starts with none.
enum thread_memory {
  TEXT_MEMORY, // any text, for a moment
  LINE_MEMORY, // a line of the log
  RECORD_MEMORY,
  ENTRIES_MEMORY,
  WALKS_MEMORY,
  PEEKS_MEMORY,
  LAUNCHES_MEMORY,
  THREAD_MEMORY_KINDS
};

enum { TEXT_MEMORY_SIZE = 8192 };

struct thread_block {
  struct thread_block *next_spare;
  _Alignas(64) char memory[];
};

extern THREAD_LOCAL struct thread_block *_Atomic thread_blocks[THREAD_MEMORY_KINDS]
    __attribute__((visibility("hidden")));

__attribute__((cold)) struct thread_block *thread_block_obtain(enum thread_memory kind, size_t size);
__attribute__((cold)) void thread_block_release(enum thread_memory kind, struct thread_block *block);

// Only a signal can come between the load and the store, and its handler puts back what it takes.
static inline struct thread_block *thread_block_swap(enum thread_memory kind, struct thread_block *block) {
  struct thread_block *before = atomic_load_explicit(&thread_blocks[kind], memory_order_relaxed);
  atomic_store_explicit(&thread_blocks[kind], block, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
  return before;
}

// Zeroed if it is new; NULL if there is no memory. Until it is put back, a signal handler gets another.
static inline void *thread_memory_take(enum thread_memory kind, size_t size) {
  struct thread_block *block = thread_block_swap(kind, NULL);
  block = block ? block : thread_block_obtain(kind, size);
  return block ? block->memory : NULL;
}

static inline void thread_memory_put(enum thread_memory kind, void *memory) {
  if (!memory)
    return;
  struct thread_block *displaced = thread_block_swap(
      kind, (struct thread_block *)((char *)memory - offsetof(struct thread_block, memory)));
  if (displaced && displaced->memory != memory)
    thread_block_release(kind, displaced);
}

void threads_initialise(void);
void threads_begin_child(void);
