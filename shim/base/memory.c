#include "shim/base/memory.h"

#include <string.h>
#include <sys/mman.h>

#include "shim/base/lock.h"
#include "shim/base/system.h"

enum { CHUNK_SIZE = 64 << 10, ALIGNMENT = 16 };

void *memory_map(size_t size) {
  long address = system_call(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  return address < 0 ? NULL : (void *)address;
}

void memory_unmap(void *memory, size_t size) {
  if (!memory)
    return;
#ifdef __SANITIZE_THREAD__
  munmap(memory, size); // or the sanitizer would take the next user of these addresses for a racing thread
#else
  system_call(SYS_munmap, memory, size);
#endif
}

void *memory_keep(size_t size) {
  static char first_chunk[CHUNK_SIZE] __attribute__((aligned(ALIGNMENT)));
  static char *chunk = first_chunk;
  static size_t used;
  size = (size + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
  if (size > CHUNK_SIZE / 4)
    return memory_map(size);
  process_lock();
  if (!chunk || size > CHUNK_SIZE - used) {
    chunk = memory_map(CHUNK_SIZE);
    used = 0;
  }
  void *memory = chunk ? chunk + used : NULL;
  used += size;
  process_unlock();
  return memory;
}

char *memory_keep_text(const char *text, size_t length) {
  char *copy = memory_keep(length + 1);
  return copy ? memcpy(copy, text, length) : NULL;
}
