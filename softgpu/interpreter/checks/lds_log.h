// The accesses that a workgroup's waves have made to its LDS since the last barrier, from which races are
// found.
#pragma once

#include "../wave.h"

// A FETCH is an atomic that returns the old value.
enum access_kind { PLAIN_READ, PLAIN_WRITE, ATOMIC, ATOMIC_FETCH };

// Accesses that lie further apart are not compared.
enum { LOG_LENGTH = 8192 };

// The bytes from low to before high.
struct extent {
  uint32_t low, high;
};

// One access of one wave. This is the part that a search reads of every entry.
struct log_entry {
  struct extent extent;
  uint64_t site;        // a hash of the instruction's address and its callers'
  uint32_t plain_reads; // how many entries right before it are plain reads
  uint8_t wave, size, kind;
  bool is_dense; // all lanes took part, and their values follow each other
};

struct entry_details {
  _Alignas(64) row_t offsets; // a lane that took no part has the offset of one that did
  uint64_t lanes, pc, callers[MAX_CALLERS];
  unsigned caller_count;
  uint8_t old_bytes[LANES * 16]; // what each lane found there, unless it only read
};

// What races.c knows of a byte while it searches the log.
struct byte_state {
  uint8_t lane;  // of the newest access, plus 1; 0 if the byte is not asked about
  uint8_t value; // at the point that the search has reached
};

struct lds_log {
  uint64_t count;  // entries since the barrier, of which the last LOG_LENGTH are kept
  uint64_t marked; // how many of them show in the marks
  bool is_suspect; // the marks do not rule out that the newest entry races
  // What each wave has accessed in each way, with the atomics as one, and what has marks.
  struct extent extents[ATOMIC + 1][MAX_WAVES], marked_extent;
  uint8_t marks[MAX_LDS_SIZE];
  struct byte_state states[MAX_LDS_SIZE];
  uint8_t acquired[MAX_LDS_SIZE]; // also for that search
  struct log_entry entries[LOG_LENGTH];
  struct entry_details details[LOG_LENGTH];
};

// A byte's mark has the number of the wave that accessed it, plus 1, or all these bits for several. A race
// needs all eight.
enum { MARK_WAVES = 0x3f, MARK_NOT_READ = 0x40, MARK_NOT_ATOMIC = 0x80, MARK_SUSPECT = 0xff };

ALWAYS_INLINE bool extents_overlap(struct extent a, struct extent b) {
  return (a.low < b.high) & (b.low < a.high);
}

ALWAYS_INLINE struct extent extent_of_both(struct extent a, struct extent b) {
  return a.high ? (struct extent){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high} : b;
}

ALWAYS_INLINE uint64_t oldest_entry(const struct lds_log *log) {
  return log->count > LOG_LENGTH ? log->count - LOG_LENGTH : 0;
}

// Gives the group an empty log, in memory that may hold anything.
void lds_log_attach(struct group_shared *group, struct lds_log *log);

// Before a workgroup starts. What the one before left could equal what this one writes, which would hide
// races.
void lds_fill_with_junk(struct group_shared *group);

// At a barrier.
void lds_log_clear(struct group_shared *group);

// Adds an access that is about to be made, and sets is_suspect. The caller has filled in the offsets and
// lanes of the next details, and the entry's extent, size, kind and is_dense.
void lds_log_add(struct wave *wave, const struct step *step, struct log_entry entry);

// The first lane whose access covers the byte, or -1.
int lane_at_byte(const struct lds_log *log, uint64_t index, uint32_t byte);
