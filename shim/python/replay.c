#include "shim/python/replay.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "shim/base/memory.h"

enum { BUCKETS = 64, MAX_READS = 1024, MAX_BYTES = 64 << 10 };

struct replay {
  uint64_t hint, result;
  size_t count, size;
  bool is_too_long;
  struct iovec reads[MAX_READS];
  uint8_t expected[MAX_BYTES], actual[MAX_BYTES];
};

static _Atomic(struct replay *) buckets[BUCKETS];

static _Atomic(struct replay *) *bucket_for(uint64_t hint) {
  return &buckets[(hint >> 32) % BUCKETS];
}

struct replay *replay_take(uint64_t hint) {
  struct replay *replay = atomic_exchange(bucket_for(hint), NULL);
  if (!replay)
    replay = memory_map(sizeof *replay);
  if (replay && replay->hint != hint) {
    replay->hint = hint;
    replay->result = 0;
  }
  return replay;
}

void replay_put(struct replay *replay) {
  struct replay *displaced = atomic_exchange(bucket_for(replay->hint), replay);
  if (displaced)
    memory_unmap(displaced, sizeof *displaced);
}

// The kernel pins the pages of each remote range and only copies the local ones, so this writes and does not
// read. It avoids the C library's function, in which a sanitizer would object to freed memory.
uint64_t replay_result(struct replay *replay, int pid) {
  struct iovec actual = {replay->actual, replay->size};
  if (replay->result &&
      syscall(SYS_process_vm_writev, (long)pid, replay->reads, replay->count, &actual, 1L, 0L) ==
          (long)replay->size &&
      memcmp(replay->actual, replay->expected, replay->size) == 0)
    return replay->result;
  replay->result = replay->count = replay->size = 0;
  replay->is_too_long = false;
  return 0;
}

void replay_add(struct replay *replay, uintptr_t address, const void *bytes, size_t size) {
  replay->is_too_long |= replay->count == MAX_READS || size > MAX_BYTES - replay->size;
  if (replay->is_too_long)
    return;
  replay->reads[replay->count++] = (struct iovec){(void *)address, size};
  memcpy(replay->expected + replay->size, bytes, size);
  replay->size += size;
}

void replay_end(struct replay *replay, uint64_t result) {
  replay->result = replay->is_too_long ? 0 : result;
}
