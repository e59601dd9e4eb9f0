// Vector loads and stores. Where all active lanes stay inside one window, they are checked at once and moved
// without further tests; anything else goes lane by lane.
#include "../buffers.h"
#include "../numbers.h"
#include "accesses.h"
#include "row_moves.h"

// Gives how many of the lane's bytes take part. A load gives zeros for the rest.
typedef unsigned lane_finder(const struct wave *wave, const struct step *step, unsigned lane,
                             uint64_t *address);

static bool move_one_lane(struct wave *wave, const struct step *step, unsigned lane, enum direction direction,
                          lane_finder *find) {
  struct lane_access access = {.lane = lane, .direction = direction};
  uint32_t words[4] = {0}, *registers = row_at(wave, step->destination) + lane;
  access.size = find(wave, step, lane, &access.address);
  for (size_t i = 0; direction == WRITE && i < rows_for(step->access.size); i++)
    words[i] = registers[i * LANES];
  if (access.size && !access_flat(wave, step, &access, words))
    return false;
  for (size_t i = 0; direction == READ && i < rows_for(step->access.size); i++)
    registers[i * LANES] = words[i];
  return true;
}

__attribute__((noinline)) static enum stop lane_by_lane(struct wave *wave, const struct step *step,
                                                        enum direction direction, lane_finder *find) {
  FOR_EACH_LANE_OF(active_lanes(wave), lane) {
    if (!move_one_lane(wave, step, lane, direction, find))
      return STOP_FAULT;
  }
  report_overrun(wave->group);
  return next_step(wave, step);
}

// Moves the lanes between rows and their places in ROW_OFFSETS. With `runs`, each chunk's follow each other.
typedef void mover(struct wave *wave, uint32_t *rows, char *base, uint64_t lanes, bool runs);

ALWAYS_INLINE void move_chunks(struct wave *wave, uint32_t *rows, char *base, unsigned size,
                               enum direction direction, uint64_t active, bool runs) {
  FOR_EACH_CHUNK_OF(wave, active, i) {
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
      FOR_EACH_LANE_OF(lanes, lane) {
        store_lane(base + offsets[lane], &rows[i * CHUNK_LANES + lane], size);
      }
    }
  }
}

#define MOVER(name, size, direction)                                                           \
  static void name(struct wave *wave, uint32_t *rows, char *base, uint64_t lanes, bool runs) { \
    runs &= moves_runs(size);                                                                  \
    if (!is_whole(wave, lanes))                                                                \
      move_chunks(wave, rows, base, size, direction, lanes, runs);                             \
    else if (runs)                                                                             \
      move_chunks(wave, rows, base, size, direction, ALL_LANES, true);                         \
    else                                                                                       \
      move_chunks(wave, rows, base, size, direction, ALL_LANES, false);                        \
  }
#define MOVERS(size) MOVER(load_##size, size, READ) MOVER(store_##size, size, WRITE)
MOVERS(1)
MOVERS(2)
MOVERS(4)
MOVERS(8)
MOVERS(12)
MOVERS(16)

// Each lane's offset from the base is low + bias, and must be at most the limit; its high must be `page`.
struct span {
  const uint32_t *low, *high;
  uint32_t bias, limit, page;
  char *base;
};

enum layout { OUTSIDE, SCATTERED, RUNS };

// Fills ROW_OFFSETS for the chunks that have active lanes. Inactive lanes get offset 0.
ALWAYS_INLINE enum layout lay_out(struct wave *wave, const struct span *span, unsigned size,
                                  uint64_t active) {
  const chunk_t steps = chunks_of(lane_numbers)[0] * size;
  chunk_t highest = {0}, other_pages = {0}, gaps = {0};
  FOR_EACH_CHUNK_OF(wave, active, i) {
    const chunk_t mask = lanes_of_chunk(active, i), low = chunks_of(span->low)[i],
                  offsets = (low + span->bias) & mask;
    chunks_of(wave->rows[ROW_OFFSETS])[i] = offsets;
    highest = chunk_max(highest, offsets);
    gaps |= (low - steps) ^ splat_from((const char *)&span->low[i * CHUNK_LANES]);
    if (span->high)
      other_pages |= (chunks_of(span->high)[i] ^ span->page) & mask;
  }
  if (UNLIKELY(!chunk_is_zero((chunk_max(highest, splat(span->limit)) ^ span->limit) | other_pages)))
    return OUTSIDE;
  return chunk_is_zero(gaps) ? RUNS : SCATTERED;
}

ALWAYS_INLINE bool move_span(struct wave *wave, const struct step *step, const struct span *span,
                             uint64_t lanes, mover *move) {
  const enum layout layout = is_whole(wave, lanes) ? lay_out(wave, span, step->access.size, ALL_LANES)
                                                   : lay_out(wave, span, step->access.size, lanes);
  if (LIKELY(layout != OUTSIDE))
    move(wave, row_at(wave, step->destination), span->base, lanes, layout == RUNS);
  return layout != OUTSIDE;
}

static unsigned lds_lane(const struct wave *wave, const struct step *step, unsigned lane, uint64_t *address) {
  *address = lds_address(lds_offset(wave, step, lane));
  return step->access.size;
}

__attribute__((noinline)) static enum stop lds(struct wave *wave, const struct step *step,
                                               enum direction direction, mover *move) {
  const struct group_shared *group = wave->group;
  const struct span span = {.low = wave->rows[step->sources[0].row],
                            .bias = step->access.displacement,
                            .limit = group->lds_size - step->access.size,
                            .base = group->lds};
  if (LIKELY(group->lds_size >= step->access.size && move_span(wave, step, &span, active_lanes(wave), move)))
    return next_step(wave, step);
  return lane_by_lane(wave, step, direction, lds_lane);
}

// The offsets in the lanes' scratch memory are a row and a bias. False if any is outside, or not aligned.
__attribute__((noinline)) static bool move_private_lanes(struct wave *wave, const struct step *step,
                                                         uint32_t bias, enum direction direction,
                                                         mover *move) {
  const uint32_t size = step->access.size, limit = wave->group->scratch_size - size;
  const uint32_t *offsets = wave->rows[step->sources[0].row];
  const uint64_t active = active_lanes(wave);
  chunk_t wrong = {0};
  FOR_EACH_CHUNK(wave, i) {
    chunk_t own = (chunks_of(offsets)[i] + bias) & chunk_mask(active, i);
    wrong |= (chunk_t)(own > limit) | (own & (LESSER(size, 4) - 1));
    chunks_of(wave->rows[ROW_OFFSETS])[i] = (own & ~3U) * LANES + chunks_of(lane_numbers)[i] * 4 + (own & 3);
  }
  if (!wave->group->scratch_size || !chunk_is_zero(wrong))
    return false;
  if (size > 4)
    move = direction == READ ? load_4 : store_4;
  for (size_t i = 0; i < rows_for(size); i++)
    move(wave, row_at(wave, step->destination + i), wave->scratch + i * sizeof(row_t), active, false);
  return true;
}

// A spilled register has the same offset in all lanes, and so is a row there too.
ALWAYS_INLINE bool move_private(struct wave *wave, const struct step *step, uint32_t bias,
                                enum direction direction, mover *move) {
  const uint64_t size = step->access.size;
  if (step->sources[0].row != ROW_ZERO || (size | bias) % 4 || bias + size > wave->group->scratch_size)
    return move_private_lanes(wave, step, bias, direction, move);
  for (size_t i = 0; i < size / 4; i++) {
    uint32_t *own = wave->rows[step->destination + i],
             *spilled = (uint32_t *)(wave->scratch + scratch_offset(bias, 0)) + i * LANES;
    copy_lanes(wave, direction == READ ? own : spilled, direction == READ ? spilled : own,
               active_lanes(wave));
  }
  return true;
}

static uint32_t private_bias(const struct wave *wave, const struct step *step) {
  return uniform32(wave, &step->sources[1]) + step->access.displacement;
}

static unsigned private_lane(const struct wave *wave, const struct step *step, unsigned lane,
                             uint64_t *address) {
  *address = private_address(wave->rows[step->sources[0].row][lane] + private_bias(wave, step));
  return step->access.size;
}

__attribute__((noinline)) static enum stop scratch(struct wave *wave, const struct step *step,
                                                   enum direction direction, mover *move) {
  if (move_private(wave, step, private_bias(wave, step), direction, move))
    return next_step(wave, step);
  return lane_by_lane(wave, step, direction, private_lane);
}

// The addresses are two rows and a bias. False unless all lie in the window of the first lane's; the span is
// the part of that window which addresses with the same high half can reach.
ALWAYS_INLINE bool move_in_window(struct wave *wave, const struct step *step, const uint32_t *low,
                                  const uint32_t *high, uint64_t bias, uint64_t lanes,
                                  enum direction direction, mover *move) {
  if (UNLIKELY(!lanes))
    return true;
  const unsigned lane = __builtin_ctzll(lanes), size = step->access.size;
  const uint32_t page = high ? high[lane] : 0;
  const uint64_t address = ((uint64_t)page << 32 | low[lane]) + bias;
  const struct window *window = window_of(wave, step, direction);
  if (UNLIKELY(!window_holds(window, address, size)) &&
      !(move_window(wave, step, address, direction) && window_holds(window, address, size)))
    return false;
  const uint64_t offset = address - window->start;
  const uint32_t before = LESSER(offset, low[lane]), after = LESSER(window->size - offset - size, ~low[lane]);
  const struct span span = {
      low, high, before - low[lane], before + after, page, window->host + offset - before};
  prefetch_beyond(window->host + offset, wave->size * size);
  return move_span(wave, step, &span, lanes, move);
}

static unsigned flat_lane(const struct wave *wave, const struct step *step, unsigned lane,
                          uint64_t *address) {
  *address = flat_address(wave, step, lane);
  return step->access.size;
}

static bool is_private(const struct wave *wave, const struct step *step) {
  chunk_t others = {0};
  FOR_EACH_CHUNK(wave, i) {
    others |= (chunks_of(wave->rows[step->sources[1].row])[i] ^ PRIVATE_APERTURE_HIGH) &
              chunk_mask(active_lanes(wave), i);
  }
  return chunk_is_zero(others);
}

__attribute__((noinline)) static enum stop flat(struct wave *wave, const struct step *step,
                                                enum direction direction, mover *move) {
  if (LIKELY(move_in_window(wave, step, wave->rows[step->sources[0].row], wave->rows[step->sources[1].row],
                            flat_bias(wave, step), active_lanes(wave), direction, move)) ||
      (is_private(wave, step) && move_private_lanes(wave, step, step->access.displacement, direction, move)))
    return next_step(wave, step);
  return lane_by_lane(wave, step, direction, flat_lane);
}

// The base and the scalar offset of the scratch buffer count the whole wave's bytes.
static uint32_t scratch_buffer_bias(const struct wave *wave, const struct step *step) {
  const uint32_t of_wave = wave->scalars[step->sources[2].scalar] + uniform32(wave, &step->sources[1]);
  return (of_wave >> __builtin_ctz(wave->size)) + step->access.displacement;
}

static unsigned scratch_buffer_lane(const struct wave *wave, const struct step *step, unsigned lane,
                                    uint64_t *address) {
  *address = private_address(wave->rows[step->sources[0].row][lane] + scratch_buffer_bias(wave, step));
  return step->access.size;
}

ALWAYS_INLINE struct buffer buffer_of(const struct wave *wave, const struct step *step) {
  return read_buffer(&wave->scalars[step->sources[2].scalar], wave->group->architecture,
                     step->sources[1].row != ROW_ZERO);
}

// Each word of a wider access is in or out of range by itself.
static unsigned buffer_lane(const struct wave *wave, const struct step *step, unsigned lane,
                            uint64_t *address) {
  const struct buffer buffer = buffer_of(wave, step);
  const uint32_t offset = wave->rows[step->sources[0].row][lane] + step->access.displacement;
  const uint32_t index = wave->rows[step->sources[1].row][lane] + (buffer.adds_lane ? lane : 0);
  const uint32_t scalar_offset = uniform32(wave, &step->sources[1]), size = step->access.size;
  *address = buffer.base + scalar_offset + (uint64_t)index * buffer.stride + offset;
  return LESSER(bytes_in_range(&buffer, index, offset, scalar_offset), size) & -LESSER(size, 4);
}

static enum stop refuse_swizzling(struct wave *wave, const struct step *step) {
  return wave_fault(wave, step, KERNEL_FAULT_NOT_BUILT, "used a swizzled buffer, which is not built");
}

// For a buffer of bytes with no index. False if a lane is only partly in range, or outside the window.
ALWAYS_INLINE bool move_raw(struct wave *wave, const struct step *step, const struct buffer *buffer,
                            enum direction direction, mover *move) {
  const uint32_t scalar_offset = uniform32(wave, &step->sources[1]), displacement = step->access.displacement;
  const uint32_t room = bytes_in_range(buffer, 0, 0, scalar_offset), size = step->access.size;
  const chunk_t *given = chunks_of(wave->rows[step->sources[0].row]);
  uint32_t *offsets = wave->rows[ROW_SPARE];
  uint64_t lanes = 0;
  chunk_t partly = {0};
  FOR_EACH_CHUNK(wave, i) {
    const chunk_t offset = given[i] + displacement, left = chunk_max(offset, splat(room)) - offset;
    const chunk_t fits = (chunk_t)(chunk_max(left, splat(size)) == left);
    chunks_of(offsets)[i] = offset;
    lanes |= (uint64_t)chunk_signs(fits) << i * CHUNK_LANES;
    partly |= left & ~fits;
  }
  const uint64_t active = active_lanes(wave);
  if (!chunk_is_zero(partly) || !move_in_window(wave, step, offsets, NULL, buffer->base + scalar_offset,
                                                active & lanes, direction, move))
    return false;
  for (size_t i = 0; direction == READ && active & ~lanes && i < rows_for(size); i++)
    copy_lanes(wave, wave->rows[step->destination + i], wave->rows[ROW_ZERO], active & ~lanes);
  return true;
}

__attribute__((noinline)) static enum stop buffer(struct wave *wave, const struct step *step,
                                                  enum direction direction, mover *move) {
  if (wave->scalars[step->sources[2].scalar + 1] == SCRATCH_BUFFER)
    return move_private(wave, step, scratch_buffer_bias(wave, step), direction, move)
               ? next_step(wave, step)
               : lane_by_lane(wave, step, direction, scratch_buffer_lane);
  const struct buffer buffer = buffer_of(wave, step);
  if (buffer.is_swizzled)
    return refuse_swizzling(wave, step);
  const bool is_raw = buffer.check == CHECKS_BYTES && !buffer.adds_lane && step->sources[1].row == ROW_ZERO;
  if (is_raw && move_raw(wave, step, &buffer, direction, move))
    return next_step(wave, step);
  return lane_by_lane(wave, step, direction, buffer_lane);
}

// For atomics: the lanes' flat addresses, and as flags the active lanes that are wholly in range.
static enum stop buffer_addresses(struct wave *wave, const struct step *step) {
  if (wave->scalars[step->sources[2].scalar + 1] == SCRATCH_BUFFER || buffer_of(wave, step).is_swizzled)
    return refuse_swizzling(wave, step);
  uint64_t in_range = 0;
  FOR_EACH_LANE_OF(active_lanes(wave), lane) {
    uint64_t address;
    in_range |= (uint64_t)(buffer_lane(wave, step, lane, &address) == step->access.size) << lane;
    wave->rows[step->destination][lane] = address;
    wave->rows[step->destination + 1][lane] = address >> 32;
  }
  set_scalar_pair(wave, step->flag_out, in_range);
  return next_step(wave, step);
}
HANDLER(buffer_addresses);

// A whole row is tried first, and does not pay for the registers that the general case saves.
#define TRANSFER(space, find_row, move, size, direction)                                          \
  static enum stop space##_##move(struct wave *wave, const struct step *step) {                   \
    char *row = find_row(wave, step, size, direction);                                            \
    return row ? move_row(wave, step, row, size, direction) : space(wave, step, direction, move); \
  }
#define LOAD_AND_STORE(space, find_row, size)        \
  TRANSFER(space, find_row, load_##size, size, READ) \
  TRANSFER(space, find_row, store_##size, size, WRITE)
#define OF_EACH_SIZE(name) name##_1, name##_2, name##_4, name##_8, name##_12, name##_16
#define TRANSFERS(table, space, find_row)                                          \
  LOAD_AND_STORE(space, find_row, 1)                                               \
  LOAD_AND_STORE(space, find_row, 2)                                               \
  LOAD_AND_STORE(space, find_row, 4)                                               \
  LOAD_AND_STORE(space, find_row, 8)                                               \
  LOAD_AND_STORE(space, find_row, 12)                                              \
  LOAD_AND_STORE(space, find_row, 16)                                              \
  static handler *const table[2 * TRANSFER_SIZES] = {OF_EACH_SIZE(space##_load),   \
                                                     OF_EACH_SIZE(space##_store)}; \
  OPCODE(#table, .variants = (table))
#define NO_ROW(...) NULL
TRANSFERS(flat_transfers, flat, flat_row);
TRANSFERS(lds_transfers, lds, lds_row);
TRANSFERS(scratch_transfers, scratch, NO_ROW);
TRANSFERS(buffer_transfers, buffer, NO_ROW);
