// The accesses that a workgroup's waves have made to its LDS since the last barrier, from which races are
// found.
#pragma once

#include "../wave.h"

// The last two give the wave the old value.
enum access_kind { PLAIN_READ, PLAIN_WRITE, ATOMIC, ATOMIC_FETCH, COMPARE_AND_SWAP };

ALWAYS_INLINE bool is_reading(enum access_kind kind) {
  return kind == PLAIN_READ || kind >= ATOMIC_FETCH;
}

// Accesses that lie further apart are not compared.
enum { LOG_LENGTH = 8192, MAX_COMPACT_SIZE = 2048, MARKS_AT_ONCE = 32 };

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
  bool is_tentative; // it races with nothing, and a later entry repeats it for the lanes that use it
  bool is_compact;   // its extent is so short that it is quicker to treat whole than lane by lane
};

struct entry_details {
  _Alignas(64) row_t offsets; // a lane that took no part has the offset of one that did
  uint64_t lanes, pc, callers[MAX_CALLERS];
  unsigned caller_count;
  // What was there before, unless it only read.
  union {
    _Alignas(64) row_t old_rows[4];
    uint8_t old_extent[MAX_COMPACT_SIZE]; // if it is compact
  };
};

// What races.c knows of a byte while it searches the log.
struct byte_state {
  uint8_t lane;  // of the newest access, plus 1; 0 if the byte is not asked about
  uint8_t value; // at the point that the search has reached
};

struct lds_log {   // NOLINT(clang-analyzer-optin.performance.Padding): a barrier clears all before the marks
  uint64_t count;  // entries since the barrier, of which the last LOG_LENGTH are kept
  uint64_t marked; // how many of them show in the marks
  bool is_suspect; // the marks do not rule out that the newest entry races
  bool is_exact;   // otherwise a compact entry marks its whole extent
  uint8_t kinds;   // a bit for each that the entries have
  struct extent marked_extent;
  uint64_t counts_of_waves[MAX_WAVES]; // what the count was after each wave's last entry
  // What each wave has accessed in each way, with the atomics as one: the highest end, and the lowest start
  // inverted.
  struct {
    _Alignas(64) uint32_t highs[MAX_WAVES], inverted_lows[MAX_WAVES];
  } accessed[ATOMIC + 1];
  uint8_t marks[MAX_LDS_SIZE + MARKS_AT_ONCE];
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

// The details after the newest may already be overwritten.
ALWAYS_INLINE uint64_t oldest_entry(const struct lds_log *log) {
  return log->count >= LOG_LENGTH ? log->count - LOG_LENGTH + 1 : 0;
}

// Byte i of what a lane found.
ALWAYS_INLINE uint8_t old_byte(const struct log_entry *entry, const struct entry_details *details,
                               unsigned lane, unsigned i) {
  return entry->is_compact ? details->old_extent[details->offsets[lane] + i - entry->extent.low]
                           : details->old_rows[i / 4][lane] >> i % 4 * 8;
}

// Gives the group an empty log, in memory that may hold anything.
void lds_log_attach(struct group_shared *group, struct lds_log *log);

// Before a workgroup starts. What the one before left could equal what this one writes, which would hide
// races.
void lds_fill_with_junk(struct group_shared *group);

// At a barrier.
void lds_log_clear(struct group_shared *group);

void lds_log_clear_marks(struct lds_log *log);

// The first lane whose access covers the byte, or -1.
int lane_at_byte(const struct lds_log *log, uint64_t index, uint32_t byte);
