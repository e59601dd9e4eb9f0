// Vector loads and stores. Where all active lanes stay inside one window, they are checked at once and moved
// without further tests; anything else goes lane by lane.
#include "../numbers.h"
#include "accesses.h"
#include "row_moves.h"

// Gives false for a lane beyond the end of a buffer, which reads zero and writes nothing.
typedef bool address_function(const struct wave *wave, const struct step *step, unsigned lane,
                              unsigned offset, unsigned size, uint64_t *address);

// The access is made in pieces of the given size.
__attribute__((noinline)) static enum stop lane_by_lane(struct wave *wave, const struct step *step,
                                                        unsigned size, unsigned piece,
                                                        enum direction direction,
                                                        address_function *address_of) {
  FOR_EACH_LANE_OF(active_lanes(wave), lane) {
    uint32_t *words = memset(wave->rows[ROW_PACKED], 0, 16);
    for (unsigned i = 0; direction == WRITE && i < rows_for(size); i++)
      words[i] = wave->rows[step->destination + i][lane];
    for (unsigned done = 0; done < size; done += piece) {
      uint64_t address;
      if (address_of(wave, step, lane, done, piece, &address) &&
          !access_flat(wave, step, lane, address, (char *)words + done, piece, direction))
        return STOP_FAULT;
    }
    for (unsigned i = 0; direction == READ && i < rows_for(size); i++)
      wave->rows[step->destination + i][lane] = words[i];
  }
  return next_step(wave, step);
}

// Each active lane's offset from base is low + bias, and must be at most the limit; its high must be `page`.
struct span {
  const uint32_t *low, *high;
  uint32_t bias, limit, page;
  char *base;
};

enum layout { OUTSIDE, SCATTERED, RUNS };

// Fills ROW_OFFSETS for the chunks that have active lanes. Inactive lanes get offset 0.
ALWAYS_INLINE enum layout lay_out(struct wave *wave, const struct span *span, unsigned size,
                                  uint64_t active) {
  chunk_t highest = {0}, other_pages = {0}, gaps = {0};
  FOR_EACH_CHUNK_OF(active, i) {
    const chunk_t mask = lanes_of_chunk(active, i), low = chunks_of(span->low)[i],
                  offsets = (low + span->bias) & mask;
    chunks_of(wave->rows[ROW_OFFSETS])[i] = offsets;
    highest = chunk_max(highest, offsets);
    gaps |= (low - chunks_of(lane_numbers)[0] * size) ^ splat_from((const char *)&span->low[i * CHUNK_LANES]);
    if (span->high)
      other_pages |= (chunks_of(span->high)[i] ^ span->page) & mask;
  }
  if (UNLIKELY(!chunk_is_zero((chunk_max(highest, splat(span->limit)) ^ span->limit) | other_pages)))
    return OUTSIDE;
  return moves_runs(size) && chunk_is_zero(gaps) ? RUNS : SCATTERED;
}

ALWAYS_INLINE void move_chunks(struct wave *wave, uint32_t *rows, char *base, unsigned size,
                               enum direction direction, uint64_t active, bool runs) {
  FOR_EACH_CHUNK_OF(active, i) {
    const uint32_t *offsets = &wave->rows[ROW_OFFSETS][i * CHUNK_LANES];
    const uint64_t every_lane = low_bits(UINT32_MAX, CHUNK_LANES),
                   lanes = active >> i * CHUNK_LANES & every_lane;
    const bool whole = IS_ALL_LANES(active) || lanes == every_lane;
    chunk_t *registers = chunks_of(rows) + i, words[4];
    if (direction == READ) {
      if (runs && whole)
        load_run(words, base + offsets[0], size);
      else
        gather(words, base, offsets, size);
      for (size_t row = 0; row < rows_for(size); row++)
        write_chunk(&registers[row * CHUNKS], words[row], active, i);
    } else if (runs && whole) {
      store_run(base + offsets[0], registers, size);
    } else if (whole) {
      scatter(base, offsets, &rows[i * CHUNK_LANES], size);
    } else {
      FOR_EACH_LANE_OF(lanes, lane)
      store_lane(base + offsets[lane], &rows[i * CHUNK_LANES + lane], size);
    }
  }
}

ALWAYS_INLINE bool move_lanes(struct wave *wave, const struct step *step, const struct span *span,
                              unsigned size, enum direction direction, uint64_t active) {
  enum layout layout = lay_out(wave, span, size, active);
  uint32_t *rows = row_at(wave, step->destination);
  if (IS_ALL_LANES(active) && layout == RUNS)
    move_chunks(wave, rows, span->base, size, direction, active, true);
  else if (layout != OUTSIDE)
    move_chunks(wave, rows, span->base, size, direction, active, layout == RUNS);
  return layout != OUTSIDE;
}

ALWAYS_INLINE bool move_span(struct wave *wave, const struct step *step, const struct span *span,
                             unsigned size, enum direction direction) {
  uint64_t active = active_lanes(wave);
  return HAS_AVX2 && active == ALL_LANES ? move_lanes(wave, step, span, size, direction, ALL_LANES)
                                         : move_lanes(wave, step, span, size, direction, active);
}

static bool lds_lane(const struct wave *wave, const struct step *step, unsigned lane, unsigned offset,
                     __attribute__((unused)) unsigned size, uint64_t *address) {
  *address = lds_address(lds_offset(wave, step, lane) + offset);
  return true;
}

ALWAYS_INLINE enum stop lds(struct wave *wave, const struct step *step, unsigned size,
                            enum direction direction) {
  const struct surroundings *group = wave->group;
  struct span span = {wave->rows[step->sources[0].row], NULL, step->parameter,
                      group->lds_size - size,           0,    group->lds};
  if (LIKELY(group->lds_size && move_span(wave, step, &span, size, direction)))
    return next_step(wave, step);
  return lane_by_lane(wave, step, size, LESSER(size, 4), direction, lds_lane);
}

// The offsets in the lanes' scratch memory are a row and a bias. False if any is outside, or not aligned.
__attribute__((noinline)) static bool move_private_lanes(struct wave *wave, const struct step *step,
                                                         uint32_t bias, unsigned size,
                                                         enum direction direction) {
  const uint32_t *offsets = wave->rows[step->sources[0].row], limit = wave->group->scratch_size - size;
  const uint64_t active = active_lanes(wave);
  chunk_t wrong = {0};
  for (unsigned i = 0; i < CHUNKS; i++) {
    chunk_t own = (chunks_of(offsets)[i] + bias) & chunk_mask(active, i);
    wrong |= (chunk_t)(own > limit) | (own & (LESSER(size, 4) - 1));
    chunks_of(wave->rows[ROW_OFFSETS])[i] = (own & ~3U) * LANES + chunks_of(lane_numbers)[i] * 4 + (own & 3);
  }
  if (!wave->group->scratch_size || !chunk_is_zero(wrong))
    return false;
  if (size < 4)
    move_chunks(wave, row_at(wave, step->destination), wave->scratch, size == 1 ? 1 : 2, direction, active,
                false);
  for (size_t i = 0; i < size / 4; i++)
    move_chunks(wave, row_at(wave, step->destination + i), wave->scratch + i * sizeof(row_t), 4, direction,
                active, false);
  return true;
}

// A spilled register has the same offset in all lanes, and so is a row there too.
ALWAYS_INLINE bool move_private(struct wave *wave, const struct step *step, uint32_t bias, unsigned size,
                                enum direction direction) {
  if (size != 4 || step->sources[0].row != ROW_ZERO || bias % 4 || bias >= wave->group->scratch_size)
    return move_private_lanes(wave, step, bias, size, direction);
  uint32_t *own = wave->rows[step->destination],
           *spilled = (uint32_t *)(wave->scratch + scratch_offset(bias, 0));
  copy_lanes(direction == READ ? own : spilled, direction == READ ? spilled : own, active_lanes(wave));
  return true;
}

static uint32_t private_bias(const struct wave *wave, const struct step *step) {
  return uniform32(wave, &step->sources[1]) + step->parameter;
}

static bool private_lane(const struct wave *wave, const struct step *step, unsigned lane, unsigned offset,
                         __attribute__((unused)) unsigned size, uint64_t *address) {
  *address = private_address(wave->rows[step->sources[0].row][lane] + private_bias(wave, step) + offset);
  return true;
}

ALWAYS_INLINE enum stop scratch(struct wave *wave, const struct step *step, unsigned size,
                                enum direction direction) {
  if (move_private(wave, step, private_bias(wave, step), size, direction))
    return next_step(wave, step);
  return lane_by_lane(wave, step, size, size, direction, private_lane);
}

static bool flat_lane(const struct wave *wave, const struct step *step, unsigned lane, unsigned offset,
                      __attribute__((unused)) unsigned size, uint64_t *address) {
  *address = flat_address(wave, step, lane) + offset;
  return true;
}

__attribute__((noinline)) static enum stop flat_outside_windows(struct wave *wave, const struct step *step,
                                                                unsigned size, enum direction direction) {
  chunk_t others = {0};
  for (unsigned i = 0; i < CHUNKS; i++)
    others |= (chunks_of(wave->rows[step->sources[1].row])[i] ^ PRIVATE_APERTURE_HIGH) &
              chunk_mask(active_lanes(wave), i);
  if (chunk_is_zero(others) && step->sources[1].scalar == SCALAR_ZERO &&
      move_private(wave, step, step->parameter, size, direction))
    return next_step(wave, step);
  return lane_by_lane(wave, step, size, size, direction, flat_lane);
}

// The span is the part of the first active lane's window that addresses with the same high half can reach.
ALWAYS_INLINE enum stop flat(struct wave *wave, const struct step *step, unsigned size,
                             enum direction direction) {
  if (UNLIKELY(!active_lanes(wave)))
    return next_step(wave, step);
  unsigned lane = __builtin_ctzll(active_lanes(wave));
  uint64_t address = flat_address(wave, step, lane);
  const struct window *window = window_of(wave, step, direction);
  if (LIKELY(window_holds(window, address, size)) ||
      (move_window(wave, step, address, direction) && window_holds(window, address, size))) {
    const uint32_t *low = wave->rows[step->sources[0].row], *high = wave->rows[step->sources[1].row];
    uint64_t offset = address - window->start;
    uint32_t before = LESSER(offset, low[lane]), after = LESSER(window->size - offset - size, ~low[lane]);
    struct span span = {
        low, high, before - low[lane], before + after, high[lane], window->host + offset - before};
    prefetch_beyond(window->host + offset, size);
    if (LIKELY(move_span(wave, step, &span, size, direction)))
      return next_step(wave, step);
  }
  return flat_outside_windows(wave, step, size, direction);
}

// The only swizzled buffer that is built is the one for scratch memory. Its base and scalar offset count the
// whole wave's bytes.
static bool is_scratch_buffer(const struct wave *wave, const struct step *step) {
  return wave->scalars[step->sources[2].scalar + 1] == SWIZZLED_BUFFER;
}

static bool refuses_buffer(struct wave *wave, const struct step *step) {
  if (wave->scalars[step->sources[2].scalar + 1] <= SWIZZLED_BUFFER)
    return false;
  wave_fault(wave, step, KERNEL_FAULT_INSTRUCTION, "used a swizzled buffer, which is not built");
  return true;
}

static uint32_t scratch_buffer_bias(const struct wave *wave, const struct step *step) {
  return (wave->scalars[step->sources[2].scalar] + uniform32(wave, &step->sources[1])) / LANES +
         step->parameter;
}

static bool buffer_lane(const struct wave *wave, const struct step *step, unsigned lane, unsigned offset,
                        unsigned size, uint64_t *address) {
  enum { ADDS_LANE = 1 << 23 };
  const uint32_t *descriptor = &wave->scalars[step->sources[2].scalar];
  offset += wave->rows[step->sources[0].row][lane];
  if (is_scratch_buffer(wave, step)) {
    *address = private_address(offset + scratch_buffer_bias(wave, step));
    return true;
  }
  offset += step->parameter;
  uint64_t stride = descriptor[1] >> 16 & 0x3fff, records = descriptor[2];
  uint64_t index = wave->rows[step->sources[1].row][lane] + (descriptor[3] & ADDS_LANE ? lane : 0);
  *address = ((uint64_t)(descriptor[1] & 0xffff) << 32 | descriptor[0]) + uniform32(wave, &step->sources[1]) +
             index * stride + offset;
  return stride && step->sources[1].row != ROW_ZERO ? index < records : (uint64_t)offset + size <= records;
}

ALWAYS_INLINE enum stop buffer(struct wave *wave, const struct step *step, unsigned size,
                               enum direction direction) {
  if (is_scratch_buffer(wave, step) &&
      move_private(wave, step, scratch_buffer_bias(wave, step), size, direction))
    return next_step(wave, step);
  return refuses_buffer(wave, step) ? STOP_FAULT
                                    : lane_by_lane(wave, step, size, LESSER(size, 4), direction, buffer_lane);
}

// For atomics, whose size is in flag_in. A lane beyond the buffer's end gets 0.
static enum stop buffer_addresses(struct wave *wave, const struct step *step) {
  for (unsigned lane = 0; lane < LANES; lane++) {
    uint64_t address;
    if (!buffer_lane(wave, step, lane, 0, step->flag_in, &address))
      address = 0;
    wave->rows[step->destination][lane] = address;
    wave->rows[step->destination + 1][lane] = address >> 32;
  }
  return refuses_buffer(wave, step) ? STOP_FAULT : next_step(wave, step);
}
HANDLER(buffer_addresses);

// The general case is a function of its own, so that a whole row does not pay for the registers that it
// saves.
#define TRANSFER(space, find_row, name, size, direction)                                              \
  __attribute__((noinline)) static enum stop any_##name(struct wave *wave, const struct step *step) { \
    return space(wave, step, size, direction);                                                        \
  }                                                                                                   \
  static enum stop name(struct wave *wave, const struct step *step) {                                 \
    char *row = find_row(wave, step, size, direction);                                                \
    return row ? move_row(wave, step, row, size, direction) : any_##name(wave, step);                 \
  }                                                                                                   \
  HANDLER(name)
#define LOAD_AND_STORE(space, find_row, size)                 \
  TRANSFER(space, find_row, space##_load_##size, size, READ); \
  TRANSFER(space, find_row, space##_store_##size, size, WRITE)
#define NO_ROW(...) NULL
#define TRANSFERS(size)                  \
  LOAD_AND_STORE(flat, flat_row, size);  \
  LOAD_AND_STORE(lds, lds_row, size);    \
  LOAD_AND_STORE(scratch, NO_ROW, size); \
  LOAD_AND_STORE(buffer, NO_ROW, size)
TRANSFERS(1);
TRANSFERS(2);
TRANSFERS(4);
TRANSFERS(8);
TRANSFERS(12);
TRANSFERS(16);
