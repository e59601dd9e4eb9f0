// The steps before and after each access that may go to the LDS, where races are looked for.
//
// Three filters spare nearly every access the search of the log. The first compares its extent with all that
// each other wave has accessed. Only if those overlap are the accesses since the barrier marked in a shadow
// of the LDS, compact ones with their whole extent. If that makes a byte suspect, they are marked again, lane
// by lane.
#include "../checks/races.h"
#include "../numbers.h"
#include "accesses.h"
#include "chunk_moves.h"

#define ALL_ONES(n) UINT8_MAX

typedef uint8_t marks_t __attribute__((vector_size(sizeof(chunk_t))));

ALWAYS_INLINE uint32_t highest_lane(chunk_t chunk) {
#ifdef __AVX2__
  chunk = chunk_max(chunk, (chunk_t)_mm256_permute4x64_epi64((__m256i)chunk, _MM_SHUFFLE(1, 0, 3, 2)));
#endif
  chunk = chunk_max(chunk, (chunk_t)HOST(shuffle_epi32)((host_integers)chunk, _MM_SHUFFLE(1, 0, 3, 2)));
  return chunk_max(chunk, (chunk_t)HOST(shuffle_epi32)((host_integers)chunk, _MM_SHUFFLE(2, 3, 0, 1)))[0];
}

// Adds a wave's own mark to the bytes that are all ones in `chosen`, and notes those that are then suspect.
ALWAYS_INLINE chunk_t marked(chunk_t old, marks_t own, chunk_t chosen, chunk_t *suspects) {
  const marks_t waves = (marks_t)old & MARK_WAVES;
  const marks_t others = (marks_t)((waves == 0) | (waves == (own & MARK_WAVES)));
  const chunk_t marks = old | ((chunk_t)(own | (~others & MARK_WAVES)) & chosen);
  *suspects |= (chunk_t)((marks_t)marks == MARK_SUSPECT) & chosen;
  return marks;
}

ALWAYS_INLINE void mark_extent(uint8_t *marks, struct extent extent, marks_t own, chunk_t *suspects) {
  static const uint8_t ones_and_zeros[2 * MARKS_AT_ONCE] = {THIRTY_TWO_FROM(0, ALL_ONES)};
  uint8_t *place = marks + extent.low, *end = marks + extent.high;
  for (; place + sizeof own < end; place += sizeof own)
    *(loose_chunk *)place = marked(*(loose_chunk *)place, own, splat(UINT32_MAX), suspects);
  const chunk_t rest = *(const loose_chunk *)(ones_and_zeros + MARKS_AT_ONCE - (end - place));
  *(loose_chunk *)place = marked(*(loose_chunk *)place, own, rest, suspects);
}

// Of up to four bytes of each lane. What is gathered above them is 0, and so never suspect.
ALWAYS_INLINE void mark_lanes(const struct wave *wave, uint8_t *marks, const uint32_t *offsets, unsigned size,
                              marks_t own, chunk_t *suspects) {
  FOR_EACH_CHUNK(wave, i) {
    const chunk_t words = marked(gather_words((char *)marks, offsets + i * CHUNK_LANES, size), own,
                                 splat(UINT32_MAX), suspects);
    scatter((char *)marks, offsets + i * CHUNK_LANES, (const uint32_t *)&words, size);
  }
}

// Gives whether any of the entry's bytes is suspect.
static bool mark_entry(const struct wave *wave, struct lds_log *log, uint64_t index) {
  static const uint8_t kinds[] = {MARK_NOT_ATOMIC, MARK_NOT_ATOMIC | MARK_NOT_READ, MARK_NOT_READ};
  const struct log_entry *entry = &log->entries[index % LOG_LENGTH];
  const uint32_t *offsets = log->details[index % LOG_LENGTH].offsets;
  const marks_t own = (marks_t){0} + (uint8_t)(kinds[LESSER(entry->kind, ATOMIC)] | (entry->wave + 1));
  chunk_t suspects = {0};
  log->marked_extent = extent_of_both(log->marked_extent, entry->extent);
  if ((entry->is_compact && !log->is_exact) || entry->extent.high - entry->extent.low == entry->size)
    mark_extent(log->marks, entry->extent, own, &suspects);
  else if (entry->size == 1)
    mark_lanes(wave, log->marks, offsets, 1, own, &suspects);
  else if (entry->size == 2)
    mark_lanes(wave, log->marks, offsets, 2, own, &suspects);
  else
    for (unsigned word = 0, size = entry->size; word < size; word += 4)
      mark_lanes(wave, log->marks + word, offsets, 4, own, &suspects);
  return !chunk_is_zero(suspects);
}

// Sets is_suspect for the newest entry.
static void mark_entries(const struct wave *wave, struct lds_log *log) {
  for (;;) {
    for (log->marked = GREATER(log->marked, oldest_entry(log)); log->marked < log->count; log->marked++)
      log->is_suspect = mark_entry(wave, log, log->marked);
    if (!log->is_suspect || log->is_exact)
      return;
    log->is_exact = true;
    lds_log_clear_marks(log);
  }
}

// Two reads cannot race, and neither can two atomics.
ALWAYS_INLINE bool overlaps_other_waves(const struct wave *wave, struct lds_log *log, struct extent extent,
                                        enum access_kind kind) {
  uint32_t waves = 0;
  for (size_t i = 0; i * CHUNK_LANES < wave->group->wave_count; i++) {
    chunk_t overlaps = {0};
    for (enum access_kind other = PLAIN_READ; other <= ATOMIC; other++)
      if (other != kind || kind == PLAIN_WRITE)
        overlaps |=
            (chunk_t)(((signed_chunk_t)chunks_of(log->accessed[other].highs)[i] > (int32_t)extent.low) &
                      ((signed_chunk_t)chunks_of(log->accessed[other].inverted_lows)[i] >
                       (int32_t)~extent.high));
    waves |= chunk_signs(overlaps) << i * CHUNK_LANES;
  }
  uint32_t *high = &log->accessed[kind].highs[wave->number],
           *inverted_low = &log->accessed[kind].inverted_lows[wave->number];
  if (*high < extent.high)
    *high = extent.high;
  if (*inverted_low < ~extent.low)
    *inverted_low = ~extent.low;
  return waves & ~(1U << wave->number);
}

// Whole words may be read, as more memory follows the LDS.
static void save_old_bytes(const struct wave *wave, const struct log_entry *entry,
                           struct entry_details *details) {
  const char *lds = wave->group->lds;
  if (entry->is_compact) {
    memcpy(details->old_extent, lds + entry->extent.low, entry->extent.high - entry->extent.low);
    return;
  }
  for (size_t word = 0; word < rows_for(entry->size); word++)
    FOR_EACH_CHUNK(wave, i) {
      chunks_of(details->old_rows[word])[i] =
          gather_words(lds + 4 * word, details->offsets + i * CHUNK_LANES, 4);
    }
}

static uint64_t log_site(const struct wave *wave, const struct step *step, struct entry_details *details) {
  uint64_t site = details->pc = wave->image + step->offset;
  details->caller_count = wave->call_depth ? wave_callers(wave, details->callers) : 0;
  for (unsigned i = 0; i < details->caller_count; i++)
    site = site * 0x9e3779b97f4a7c15 + details->callers[i];
  return site;
}

ALWAYS_INLINE uint32_t plain_reads_at_end(const struct lds_log *log) {
  const struct log_entry *newest = &log->entries[(log->count - 1) % LOG_LENGTH];
  return log->count && newest->kind == PLAIN_READ ? newest->plain_reads + 1 : 0;
}

// A wave that spins would fill the log. If only reads have followed its last one, the same again adds
// nothing.
ALWAYS_INLINE bool repeats_read(const struct wave *wave, const struct lds_log *log, uint64_t site,
                                struct extent extent) {
  const uint64_t after = log->counts_of_waves[wave->number];
  const struct log_entry *last = &log->entries[(after - 1) % LOG_LENGTH];
  if (LIKELY(!after || last->site != site || last->extent.low != extent.low))
    return false;
  const struct entry_details *earlier = &log->details[(after - 1) % LOG_LENGTH],
                             *own = &log->details[log->count % LOG_LENGTH];
  return after > oldest_entry(log) && log->count - after < plain_reads_at_end(log) &&
         earlier->lanes == own->lanes &&
         memcmp(earlier->offsets, own->offsets, wave->size * sizeof *own->offsets) == 0;
}

// The next details have the lanes and their offsets.
ALWAYS_INLINE void log_entry(struct wave *wave, const struct step *step, struct lds_log *log,
                             struct extent extent) {
  const enum access_kind kind = step->access.kind;
  struct entry_details *details = &log->details[log->count % LOG_LENGTH];
  struct log_entry *entry = &log->entries[log->count % LOG_LENGTH];

  const uint64_t site = log_site(wave, step, details);
  if (kind == PLAIN_READ && repeats_read(wave, log, site, extent))
    return;
  *entry = (struct log_entry){.extent = extent,
                              .site = site,
                              .plain_reads = plain_reads_at_end(log),
                              .wave = wave->number,
                              .size = step->access.size,
                              .kind = kind,
                              .is_tentative = step->access.is_tentative,
                              .is_compact = extent.high - extent.low <=
                                            MAX_COMPACT_SIZE - 96 * (16U - step->access.size)};
  log->counts_of_waves[wave->number] = ++log->count;
  log->kinds |= 1 << kind;
  if (kind != PLAIN_READ)
    save_old_bytes(wave, entry, details);
  if (overlaps_other_waves(wave, log, extent, LESSER(kind, ATOMIC)))
    mark_entries(wave, log);
  if (UNLIKELY(log->is_suspect) && is_reading(kind))
    check_for_race(wave, step, READ);
}

// Of the offsets that the lanes have after this, with the given one for those that take no part.
ALWAYS_INLINE struct extent copy_offsets(const struct wave *wave, const struct step *step, uint32_t *offsets,
                                         uint64_t lanes, uint32_t otherwise) {
  const chunk_t *given = chunks_of(wave->rows[step->sources[0].row]);
  const uint32_t displacement = step->access.displacement;
  chunk_t highest = {0}, inverted_lowest = {0};
  FOR_EACH_CHUNK(wave, i) {
    const chunk_t own = given[i] + displacement;
    const chunk_t chunk =
        IS_ALL_LANES(lanes) ? own : chunk_select(chunk_mask(lanes, i), own, splat(otherwise));
    chunks_of(offsets)[i] = chunk;
    highest = chunk_max(highest, chunk);
    inverted_lowest = chunk_max(inverted_lowest, ~chunk);
  }
  return (struct extent){~highest_lane(inverted_lowest),
                         LESSER(highest_lane(highest), MAX_LDS_SIZE) + step->access.size};
}

// Leaves out the lanes that are not inside the LDS.
static enum stop log_some_lanes(struct wave *wave, const struct step *step, uint64_t lanes) {
  struct lds_log *log = wave->group->lds_log;
  const uint32_t limit = wave->group->lds_size - step->access.size;
  uint64_t inside = 0;
  FOR_EACH_CHUNK_OF(wave, lanes, i) {
    const chunk_t offsets =
        chunks_of(wave->rows[step->sources[0].row])[i] + (uint32_t)step->access.displacement;
    inside |= (uint64_t)chunk_signs((chunk_t)(offsets <= limit)) << i * CHUNK_LANES;
  }
  lanes &= wave->group->lds_size < step->access.size ? 0 : inside;
  if (lanes) {
    struct entry_details *details = &log->details[log->count % LOG_LENGTH];
    details->lanes = lanes;
    log_entry(
        wave, step, log,
        copy_offsets(wave, step, details->offsets, lanes, lds_offset(wave, step, __builtin_ctzll(lanes))));
  }
  return next_step(wave, step);
}

static enum stop log_lds_access(struct wave *wave, const struct step *step) {
  struct lds_log *log = wave->group->lds_log;
  if (!log)
    return next_step(wave, step);
  log->is_suspect = false;
  if (active_lanes(wave) != wave->all_lanes)
    return log_some_lanes(wave, step, active_lanes(wave));
  const struct extent extent =
      copy_offsets(wave, step, log->details[log->count % LOG_LENGTH].offsets, ALL_LANES, 0);
  log->details[log->count % LOG_LENGTH].lanes = wave->all_lanes;
  if (extent.high > wave->group->lds_size)
    return log_some_lanes(wave, step, wave->all_lanes);
  log_entry(wave, step, log, extent);
  return next_step(wave, step);
}
HANDLER(log_lds_access);

static enum stop log_flat_access(struct wave *wave, const struct step *step) {
  if (!wave->group->lds_log)
    return next_step(wave, step);
  wave->group->lds_log->is_suspect = false;
  uint64_t lanes = 0;
  FOR_EACH_CHUNK(wave, i) {
    const chunk_t high = chunks_of(wave->rows[step->sources[1].row])[i];
    lanes |= (uint64_t)chunk_signs((chunk_t)(high == (uint32_t)SHARED_APERTURE_HIGH)) << i * CHUNK_LANES;
  }
  return log_some_lanes(wave, step, lanes & active_lanes(wave));
}
HANDLER(log_flat_access);

static enum stop check_logged_write(struct wave *wave, const struct step *step) {
  if (wave->group->lds_log && wave->group->lds_log->is_suspect)
    check_for_race(wave, step, WRITE);
  return next_step(wave, step);
}
HANDLER(check_logged_write);

// The wave's tentative read at an address, or -1 if that had no lanes or the wave has jumped past it.
static int64_t find_tentative_read(const struct wave *wave, const struct lds_log *log, uint64_t pc) {
  for (uint64_t index = log->count; index-- > oldest_entry(log);) {
    const struct log_entry *entry = &log->entries[index % LOG_LENGTH];
    if (entry->wave == wave->number &&
        (entry->kind != PLAIN_READ || log->details[index % LOG_LENGTH].pc == pc))
      return entry->is_tentative ? (int64_t)(index % LOG_LENGTH) : -1;
  }
  return -1;
}

// Repeats the read at the offset in the parameter, for the lanes of the first source.
static enum stop confirm_logged_read(struct wave *wave, const struct step *step) {
  struct lds_log *log = wave->group->lds_log;
  const uint64_t lanes = uniform64(wave, &step->sources[0]) & active_lanes(wave);
  const int64_t read = log && lanes ? find_tentative_read(wave, log, wave->image + step->parameter) : -1;
  if (read < 0 || !(log->details[read].lanes & lanes))
    return next_step(wave, step);
  const size_t next = log->count % LOG_LENGTH;
  log->entries[next] = log->entries[read];
  log->entries[next].is_tentative = false;
  log->entries[next].plain_reads = plain_reads_at_end(log);
  memcpy(&log->details[next], &log->details[read], offsetof(struct entry_details, old_rows));
  log->details[next].lanes &= lanes;
  log->count++;
  log->is_suspect = false;
  if (overlaps_other_waves(wave, log, log->entries[next].extent, PLAIN_READ))
    mark_entries(wave, log);
  if (log->is_suspect)
    check_for_race(wave, step + 1, READ);
  return next_step(wave, step);
}
HANDLER(confirm_logged_read);
