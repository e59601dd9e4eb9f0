#include "shim/base/scratch.h"

#include <pthread.h>

#include "shim/base/lock.h"
#include "shim/base/memory.h"
#include "shim/base/thread.h"

THREAD_LOCAL struct scratch *_Atomic held_scratch[SCRATCH_KINDS];

static struct scratch *spare[SCRATCH_KINDS];
static pthread_key_t thread_end;
static bool has_thread_end;

void scratch_make_spare(enum scratch_kind kind, struct scratch *block) {
  process_lock();
  block->next_spare = spare[kind];
  spare[kind] = block;
  process_unlock();
}

static void end_thread(void *unused) {
  (void)unused;
  thread_set_tally(NULL);
  for (enum scratch_kind kind = 0; kind < SCRATCH_KINDS; kind++) {
    struct scratch *block = scratch_swap(kind, NULL);
    if (block)
      scratch_make_spare(kind, block);
  }
}

struct scratch *scratch_obtain(enum scratch_kind kind, size_t size) {
  if (has_thread_end)
    pthread_setspecific(thread_end, held_scratch);
  process_lock();
  struct scratch *block = spare[kind];
  if (block)
    spare[kind] = block->next_spare;
  process_unlock();
  return block ? block : memory_map(sizeof *block + size);
}

void scratch_initialise(void) {
  has_thread_end = pthread_key_create(&thread_end, end_thread) == 0;
}

void scratch_begin_child(void) {
  for (enum scratch_kind kind = 0; kind < SCRATCH_KINDS; kind++)
    held_scratch[kind] = spare[kind] = NULL;
}
