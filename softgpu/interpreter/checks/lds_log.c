// Two filters spare nearly every access the search of the log. The first compares its extent with what the
// other waves have accessed. Only if those overlap is the access marked byte by byte, with all that came
// before it.
#include "lds_log.h"

#include "../numbers.h"

#include <emmintrin.h>

// As a float it is small and finite, so that a kernel may multiply it by 0.
enum { JUNK = 0xa5 };

typedef uint8_t marks_t __attribute__((vector_size(16)));

void lds_log_attach(struct group_shared *group, struct lds_log *log) {
  memset(log, 0, offsetof(struct lds_log, marks) + group->lds_size);
  memset(log->states, 0, group->lds_size * sizeof *log->states);
  memset(log->acquired, 0, group->lds_size);
  group->lds_log = log;
}

void lds_fill_with_junk(struct group_shared *group) {
  memset(group->lds, JUNK, group->lds_size);
}

void lds_log_clear(struct group_shared *group) {
  struct lds_log *log = group->lds_log;
  if (!log->count)
    return;
  memset(log->marks + log->marked_extent.low, 0, log->marked_extent.high - log->marked_extent.low);
  memset(log, 0, offsetof(struct lds_log, marks));
}

// Gives all ones for the bytes that are now suspect.
ALWAYS_INLINE marks_t mark_bytes(uint8_t *place, unsigned size, marks_t own) {
  marks_t marks = {0};
  memcpy(&marks, place, size);
  const marks_t waves = marks & MARK_WAVES;
  marks |= own | ((marks_t)((waves != 0) & (waves != (own & MARK_WAVES))) & MARK_WAVES);
  memcpy(place, &marks, size);
  return (marks_t)(marks == MARK_SUSPECT);
}

ALWAYS_INLINE marks_t mark_lanes(uint8_t *marks, const struct entry_details *details, unsigned size,
                                 marks_t own) {
  marks_t suspects = {0};
  FOR_EACH_LANE_OF(details->lanes, lane) {
    suspects |= mark_bytes(marks + details->offsets[lane], size, own);
  }
  return suspects;
}

// Calls a function with the size as a constant.
#define WITH_CONSTANT_SIZE(size, call) \
  switch (size) {                      \
  case 1: call(1); break;              \
  case 2: call(2); break;              \
  case 4: call(4); break;              \
  case 8: call(8); break;              \
  case 12: call(12); break;            \
  default: call(16);                   \
  }

// Gives whether any of the entry's bytes is suspect.
static bool mark_entry(struct lds_log *log, uint64_t index) {
  static const uint8_t kinds[] = {MARK_NOT_ATOMIC, MARK_NOT_ATOMIC | MARK_NOT_READ, MARK_NOT_READ,
                                  MARK_NOT_READ};
  const struct log_entry *entry = &log->entries[index % LOG_LENGTH];
  const marks_t own = (marks_t){0} + (uint8_t)(kinds[entry->kind] | (entry->wave + 1));
  marks_t suspects = {0};
  log->marked_extent = extent_of_both(log->marked_extent, entry->extent);
  if (entry->is_dense) {
    for (uint32_t byte = entry->extent.low, end = entry->extent.high; byte < end; byte += sizeof own)
      suspects |= mark_bytes(log->marks + byte, sizeof own, own);
  } else {
#define MARK(size) suspects = mark_lanes(log->marks, &log->details[index % LOG_LENGTH], size, own)
    WITH_CONSTANT_SIZE(entry->size, MARK)
  }
  return _mm_movemask_epi8((__m128i)suspects);
}

ALWAYS_INLINE void save_lanes(struct entry_details *details, const char *lds, size_t size, unsigned count) {
  _Pragma("GCC unroll 4") for (size_t lane = 0; lane < count; lane++)
      memcpy(details->old_bytes + lane * size, lds + details->offsets[lane], size);
}

static void save_old_bytes(const struct wave *wave, const struct log_entry *entry,
                           struct entry_details *details) {
  if (entry->is_dense) {
    memcpy(details->old_bytes, wave->group->lds + entry->extent.low, entry->extent.high - entry->extent.low);
    return;
  }
#define SAVE(bytes) save_lanes(details, wave->group->lds, bytes, wave->size)
  WITH_CONSTANT_SIZE(entry->size, SAVE)
}

// Two reads cannot race, and neither can two atomics.
static bool overlaps_other_waves(struct lds_log *log, const struct log_entry *entry, unsigned wave_count) {
  const unsigned own_kind = LESSER(entry->kind, ATOMIC);
  bool overlaps = false;
  for (unsigned kind = PLAIN_READ; kind <= ATOMIC; kind++)
    if (kind != own_kind || kind == PLAIN_WRITE)
      for (unsigned wave = 0; wave < wave_count; wave++)
        overlaps |= extents_overlap(log->extents[kind][wave], entry->extent) & (wave != entry->wave);
  log->extents[own_kind][entry->wave] = extent_of_both(log->extents[own_kind][entry->wave], entry->extent);
  return overlaps;
}

void lds_log_add(struct wave *wave, const struct step *step, struct log_entry entry) {
  struct lds_log *log = wave->group->lds_log;
  struct entry_details *details = &log->details[log->count % LOG_LENGTH];
  const struct log_entry *previous = &log->entries[(log->count - 1) % LOG_LENGTH];
  entry.wave = wave->number;
  entry.plain_reads = log->count && previous->kind == PLAIN_READ ? previous->plain_reads + 1 : 0;
  entry.site = details->pc = wave->image + step->offset;
  details->caller_count = wave->call_depth ? wave_callers(wave, details->callers) : 0;
  for (unsigned i = 0; i < details->caller_count; i++)
    entry.site = entry.site * 0x9e3779b97f4a7c15 + details->callers[i];
  if (entry.kind != PLAIN_READ)
    save_old_bytes(wave, &entry, details);
  log->entries[log->count++ % LOG_LENGTH] = entry;

  log->is_suspect = false;
  if (overlaps_other_waves(log, &entry, wave->group->wave_count))
    for (log->marked = GREATER(log->marked, oldest_entry(log)); log->marked < log->count; log->marked++)
      log->is_suspect = mark_entry(log, log->marked);
}

int lane_at_byte(const struct lds_log *log, uint64_t index, uint32_t byte) {
  const struct entry_details *details = &log->details[index % LOG_LENGTH];
  FOR_EACH_LANE_OF(details->lanes, lane) {
    if (byte - details->offsets[lane] < log->entries[index % LOG_LENGTH].size)
      return (int)lane;
  }
  return -1;
}
