// The entries of this process's records. An entry that the thread has met before is found and counted without
// a lock. None of this may be called under process_lock, and ids hold only until the process forks.
#pragma once

#include "shim/records/record_file.h"

// The id of an entry with this content, which is appended if it is new; 0 if that cannot be done.
uint32_t entries_intern(const struct record_content *content);

// The same, and counts an event there, or as dropped.
uint32_t entries_count(const struct record_content *content);

enum counter { COUNTER_COUNT, COUNTER_REPEATS, COUNTER_UNTRACKED };

// With an id of 0, the event counts as dropped.
void entries_raise(uint32_t id, enum counter counter);

// A thread can remember an id under a key that is cheaper to make than the content. It may forget at any
// time.
uint32_t entries_recall(uint64_t key);
uint32_t entries_remember(uint64_t key, uint32_t id);

// A new tally for the calling thread, or NULL.
struct record_tally *entries_add_tally(void);
