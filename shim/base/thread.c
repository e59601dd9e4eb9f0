#include "shim/base/thread.h"

#include <pthread.h>

#include "shim/base/lock.h"
#include "shim/base/memory.h"

THREAD_LOCAL struct thread this_thread;
THREAD_LOCAL struct thread_block *_Atomic thread_blocks[THREAD_MEMORY_KINDS];

static struct thread_block *spare[THREAD_MEMORY_KINDS];
static pthread_key_t thread_end;
static bool has_thread_end;

void thread_set_record(struct record_thread *record) {
  this_thread.clock_lead = thread_clock() - (record ? record->calls : 0);
  this_thread.record = record;
  this_thread.popped_at = 0;
}

void thread_block_release(enum thread_memory kind, struct thread_block *block) {
  process_lock();
  block->next_spare = spare[kind];
  spare[kind] = block;
  process_unlock();
}

static void end_thread(void *unused) {
  (void)unused;
  if (this_thread.record)
    this_thread.record->last_node = 0; // it had its chance to handle that failure
  thread_set_record(NULL);
  for (enum thread_memory kind = 0; kind < THREAD_MEMORY_KINDS; kind++) {
    struct thread_block *block = thread_block_swap(kind, NULL);
    if (block)
      thread_block_release(kind, block);
  }
}

struct thread_block *thread_block_obtain(enum thread_memory kind, size_t size) {
  if (has_thread_end)
    pthread_setspecific(thread_end, thread_blocks);
  process_lock();
  struct thread_block *block = spare[kind];
  if (block)
    spare[kind] = block->next_spare;
  process_unlock();
  return block ? block : memory_map(sizeof *block + size);
}

void threads_initialise(void) {
  has_thread_end = pthread_key_create(&thread_end, end_thread) == 0;
}

void threads_begin_child(void) {
  for (enum thread_memory kind = 0; kind < THREAD_MEMORY_KINDS; kind++)
    thread_blocks[kind] = spare[kind] = NULL;
}
