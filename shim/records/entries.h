// The entries of this process's records. An entry that the thread has met before is found and counted without
// a lock. None of this may be called under process_lock, and ids hold only until the process forks.
#pragma once

#include "common/hash.h"
#include "shim/records/record_file.h"

// The id of an entry with this content, which is appended if it is new; 0 if that cannot be done.
uint32_t entries_intern(const struct record_content *content);

// The same, and counts an event there, or as dropped.
uint32_t entries_count(const struct record_content *content);

// The fields of struct record_counters.
enum counter { COUNTER_COUNT, COUNTER_REPEATS, COUNTER_INHERITED = COUNTER_REPEATS, COUNTER_UNTRACKED };

// With an id of 0, the events count as dropped.
void entries_add(uint32_t id, enum counter counter, uint64_t amount);

static inline void entries_raise(uint32_t id, enum counter counter) {
  entries_add(id, counter, 1);
}

// A thread can remember an id under a key that is cheaper to make than the content. It may forget at any
// time.
static inline uint64_t entries_key(enum record_type type, uint64_t first, uint64_t second) {
  return hash_word(hash_word(HASH_SEED + type, first), second);
}
uint32_t entries_recall(uint64_t key);
uint32_t entries_remember(uint64_t key, uint32_t id);

// Sets this_thread.record: to an entry, if there are any records.
void entries_begin_thread(void);
