// The steps before and after each access that may go to the LDS, where races are looked for.
#include "../checks/races.h"
#include "../numbers.h"
#include "accesses.h"
#include "chunks.h"

ALWAYS_INLINE uint32_t highest_lane(chunk_t chunk) {
  uint32_t highest = 0;
  for (int i = 0; i < CHUNK_LANES; i++)
    highest = GREATER(highest, chunk[i]);
  return highest;
}

// The active lanes whose access lies inside the LDS. Fills in the offsets of all.
ALWAYS_INLINE uint64_t lanes_in_lds(const struct wave *wave, const struct step *step, bool is_flat,
                                    uint32_t *offsets) {
  const chunk_t *low = chunks_of(wave->rows[step->sources[0].row]),
                *high = chunks_of(wave->rows[step->sources[1].row]);
  const uint32_t displacement = step->access.displacement, limit = wave->group->lds_size - step->access.size;
  uint64_t lanes = 0;
  FOR_EACH_CHUNK(wave, i) {
    chunks_of(offsets)[i] = low[i] + displacement;
    chunk_t inside = (chunk_t)(chunks_of(offsets)[i] <= limit);
    if (is_flat)
      inside &= (chunk_t)(high[i] == (uint32_t)SHARED_APERTURE_HIGH);
    lanes |= (uint64_t)chunk_signs(inside) << i * CHUNK_LANES;
  }
  return wave->group->lds_size < step->access.size ? 0 : lanes & active_lanes(wave);
}

static void log_lanes(struct wave *wave, const struct step *step, enum access_kind kind,
                      struct entry_details *details) {
  const uint32_t size = step->access.size, first = details->offsets[__builtin_ctzll(details->lanes)];
  const uint64_t lanes = details->lanes;
  chunk_t highest = {0}, inverted_lowest = {0}, gaps = {0};
  FOR_EACH_CHUNK(wave, i) {
    chunk_t *offsets = &chunks_of(details->offsets)[i];
    if (lanes != wave->all_lanes)
      *offsets = chunk_select(chunk_mask(lanes, i), *offsets, splat(first));
    highest = chunk_max(highest, *offsets);
    inverted_lowest = chunk_max(inverted_lowest, ~*offsets);
    gaps |= (*offsets - chunks_of(lane_numbers)[i] * size) ^ first;
  }
  lds_log_add(wave, step,
              (struct log_entry){.extent = {~highest_lane(inverted_lowest), highest_lane(highest) + size},
                                 .size = size,
                                 .kind = kind,
                                 .is_dense = lanes == wave->all_lanes && chunk_is_zero(gaps)});
  if (wave->group->lds_log->is_suspect && (kind == PLAIN_READ || kind == ATOMIC_FETCH))
    check_for_race(wave, step, READ);
}

ALWAYS_INLINE enum stop log_access(struct wave *wave, const struct step *step, bool is_flat) {
  struct lds_log *log = wave->group->lds_log;
  if (!log)
    return next_step(wave, step);
  log->is_suspect = false;
  const uint64_t lanes = lanes_in_lds(wave, step, is_flat, wave->rows[ROW_OFFSETS]);
  if (lanes) {
    struct entry_details *details = &log->details[log->count % LOG_LENGTH];
    details->lanes = lanes;
    copy_lanes(wave, details->offsets, wave->rows[ROW_OFFSETS], wave->all_lanes);
    log_lanes(wave, step, step->access.kind, details);
  }
  return next_step(wave, step);
}

static enum stop log_lds_access(struct wave *wave, const struct step *step) {
  return log_access(wave, step, false);
}
HANDLER(log_lds_access);

static enum stop log_flat_access(struct wave *wave, const struct step *step) {
  return log_access(wave, step, true);
}
HANDLER(log_flat_access);

static enum stop check_logged_write(struct wave *wave, const struct step *step) {
  if (wave->group->lds_log && wave->group->lds_log->is_suspect)
    check_for_race(wave, step, WRITE);
  return next_step(wave, step);
}
HANDLER(check_logged_write);
