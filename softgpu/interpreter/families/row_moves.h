// The most common access: all lanes are active, and their values follow each other in memory like a row.
#pragma once

#include "accesses.h"
#include "chunk_moves.h"

// Of the lanes' addresses; `high` may be NULL.
ALWAYS_INLINE bool is_row(const struct wave *wave, const uint32_t *low, const uint32_t *high, unsigned size) {
  const uint64_t last = wave->size - 1;
  if (!moves_runs(size) || active_lanes(wave) != wave->all_lanes || low[last] != low[0] + last * size)
    return false;
  chunk_t others = {0};
  FOR_EACH_CHUNK(wave, i) {
    others |= (chunks_of(low)[i] - chunks_of(lane_numbers)[i] * size) ^ splat_from((const char *)low);
    if (high)
      others |= chunks_of(high)[i] ^ splat_from((const char *)high);
  }
  return chunk_is_zero(others);
}

// Most kernels go through memory from low to high, but in a jumble of waves that the host's prefetcher
// misses.
ALWAYS_INLINE void prefetch_beyond(const char *row, unsigned length) {
  enum { DISTANCE = 8192, CACHE_LINE = 64 };
  for (size_t byte = 0; byte < length; byte += CACHE_LINE)
    __builtin_prefetch(row + DISTANCE + byte, 0, 2);
}

// These two give where the row lies in the host's memory, or NULL if the access is of another kind.
ALWAYS_INLINE char *lds_row(const struct wave *wave, const struct step *step, unsigned size,
                            __attribute__((unused)) enum direction direction) {
  const uint64_t offset = lds_offset(wave, step, 0);
  const bool inside = offset + (uint64_t)wave->size * size <= wave->group->lds_size;
  return inside && is_row(wave, wave->rows[step->sources[0].row], NULL, size) ? wave->group->lds + offset
                                                                              : NULL;
}

ALWAYS_INLINE char *flat_row(const struct wave *wave, const struct step *step, unsigned size,
                             enum direction direction) {
  const uint64_t address = flat_address(wave, step, 0);
  const struct window *window = window_of(wave, step, direction);
  if (!is_row(wave, wave->rows[step->sources[0].row], wave->rows[step->sources[1].row], size) ||
      !window_holds(window, address, wave->size * size))
    return NULL;
  char *row = window->host + (address - window->start);
  prefetch_beyond(row, wave->size * size);
  return row;
}

ALWAYS_INLINE enum stop move_row(struct wave *wave, const struct step *step, char *row, unsigned size,
                                 enum direction direction) {
  chunk_t *registers = chunks_of(row_at(wave, step->destination)), words[4] = {{0}};
  FOR_EACH_CHUNK(wave, i) {
    if (direction == WRITE) {
      store_run(row + i * CHUNK_LANES * size, &registers[i], size);
      continue;
    }
    load_run(words, row + i * CHUNK_LANES * size, size);
    for (size_t word = 0; word < rows_for(size); word++)
      registers[i + word * CHUNKS] = words[word];
  }
  return next_step(wave, step);
}
