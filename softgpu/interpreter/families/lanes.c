// Moves between lanes, between a lane and a scalar register, and between indexed registers.
#include "chunk_moves.h"
#include "shuffles.h"

static enum stop v_readlane_b32(struct wave *wave, const struct step *step) {
  wave->scalars[step->destination] =
      wave->rows[step->sources[0].row][uniform32(wave, &step->sources[1]) % LANES];
  return next_step(wave, step);
}

static enum stop v_readfirstlane_b32(struct wave *wave, const struct step *step) {
  uint64_t active = active_lanes(wave);
  wave->scalars[step->destination] = wave->rows[step->sources[0].row][active ? __builtin_ctzll(active) : 0] ^
                                     uniform32(wave, &step->sources[0]);
  return next_step(wave, step);
}

static enum stop v_writelane_b32(struct wave *wave, const struct step *step) {
  wave->rows[step->destination][uniform32(wave, &step->sources[1]) % LANES] =
      uniform32(wave, &step->sources[0]);
  return next_step(wave, step);
}

static bool translate_one_lane(struct translation *translation, const struct opcode *opcode) {
  emit_opcode(translation, opcode,
              (opcode->run == v_writelane_b32 ? rows_operand : scalars_operand)(translation, 0, 1),
              source_operand(translation, 1, U32),
              opcode->run == v_readfirstlane_b32 ? NO_SOURCE : source_operand(translation, 2, U32),
              NO_SOURCE);
  return !translation->indexed;
}
OPCODE("v_readlane_b32", .translate = translate_one_lane, .run = v_readlane_b32);
OPCODE("v_readfirstlane_b32", .translate = translate_one_lane, .run = v_readfirstlane_b32);
OPCODE("v_writelane_b32", .translate = translate_one_lane, .run = v_writelane_b32);

ALWAYS_INLINE chunk_t shuffled_chunk(const struct shuffle *pattern, const uint32_t *row, unsigned chunk) {
#ifdef __AVX2__
  __m256i indices = ((const __m256i *)pattern->indices)[chunk];
  const __m256i *groups = (const __m256i *)row;
  return chunk_select((chunk_t)indices,
                      (chunk_t)_mm256_permutevar8x32_epi32(groups[pattern->groups[chunk][1]], indices),
                      (chunk_t)_mm256_permutevar8x32_epi32(groups[pattern->groups[chunk][0]], indices));
#else
  const uint8_t *lanes = &pattern->lanes[(size_t)chunk * CHUNK_LANES];
  return (chunk_t){row[lanes[0]], row[lanes[1]], row[lanes[2]], row[lanes[3]]};
#endif
}

static uint64_t lanes_reading_active(struct wave *wave, const struct shuffle *pattern) {
  uint32_t *active = wave->rows[ROW_PACKED];
  for (unsigned i = 0; i < CHUNKS; i++)
    chunks_of(active)[i] = chunk_mask(active_lanes(wave), i);
  uint64_t lanes = 0;
  for (unsigned i = 0; i < CHUNKS; i++)
    lanes |= (uint64_t)chunk_signs(shuffled_chunk(pattern, active, i)) << i * CHUNK_LANES;
  return lanes;
}

// Gives the lanes that are to be written.
ALWAYS_INLINE uint64_t shuffle_row(struct wave *wave, const struct step *step, chunk_t result[CHUNKS]) {
  const struct shuffle *pattern = (const struct shuffle *)step->sources[1].constant;
  uint64_t active = active_lanes(wave), valid = pattern->valid;
  if (UNLIKELY(active != ALL_LANES))
    valid &= lanes_reading_active(wave, pattern);
  for (unsigned i = 0; i < CHUNKS; i++)
    result[i] = shuffled_chunk(pattern, wave->rows[step->sources[0].row], i) & chunk_mask(valid, i);
  return active & pattern->enabled & (valid | pattern->tolerant);
}

static enum stop shuffle(struct wave *wave, const struct step *step) {
  set_scalar_pair(wave, step->flag_out, shuffle_row(wave, step, chunks_of(wave->rows[step->destination])));
  return next_step(wave, step);
}
HANDLER(shuffle);

static enum stop shuffle_into(struct wave *wave, const struct step *step) {
  chunk_t result[CHUNKS];
  uint64_t written = shuffle_row(wave, step, result);
  copy_lanes(wave->rows[step->destination], (const uint32_t *)result, written);
  return next_step(wave, step);
}
HANDLER(shuffle_into);

// The sources of these two are byte addresses of lanes, and data. The parameter is added to the addresses.
static enum stop ds_bpermute_b32(struct wave *wave, const struct step *step) {
  const uint32_t *addresses = wave->rows[step->sources[0].row], *data = wave->rows[step->sources[1].row];
  uint32_t *offered = wave->rows[ROW_PACKED], *offsets = wave->rows[ROW_OFFSETS];
  const uint64_t active = active_lanes(wave);
  for (unsigned i = 0; i < CHUNKS; i++) {
    chunks_of(offered)[i] = chunks_of(data)[i] & chunk_mask(active, i);
    chunks_of(offsets)[i] = (chunks_of(addresses)[i] + step->parameter) & (sizeof(row_t) - 4);
  }
  chunk_t *out = chunks_of(wave->rows[step->destination]);
  for (size_t i = 0; i < CHUNKS; i++)
    out[i] = chunk_select(chunk_mask(active, i),
                          gather_words((const char *)offered, offsets + i * CHUNK_LANES, 4), out[i]);
  return next_step(wave, step);
}

static enum stop ds_permute_b32(struct wave *wave, const struct step *step) {
  const uint32_t *addresses = wave->rows[step->sources[0].row], *data = wave->rows[step->sources[1].row];
  uint32_t *received = memset(wave->rows[ROW_PACKED], 0, sizeof(row_t));
  FOR_EACH_LANE_OF(active_lanes(wave), lane)
  received[(addresses[lane] + step->parameter) / 4 % LANES] = data[lane];
  copy_lanes(wave->rows[step->destination], received, active_lanes(wave));
  return next_step(wave, step);
}

static bool translate_permutation(struct translation *translation, const struct opcode *opcode) {
  emit_opcode(translation, opcode, rows_operand(translation, 0, 1),
              row_source(rows_operand(translation, 1, 1)), row_source(rows_operand(translation, 2, 1)),
              NO_SOURCE)
      ->parameter = take_number(&translation->instruction, "offset", 0);
  return true;
}
OPCODE("ds_bpermute_b32", .translate = translate_permutation, .run = ds_bpermute_b32);
OPCODE("ds_permute_b32", .translate = translate_permutation, .run = ds_permute_b32);

// As on the hardware, an index beyond the registers reads the first one, and writes none.
static unsigned indexed_row(const struct wave *wave, unsigned row, unsigned otherwise) {
  unsigned indexed = row + (wave->scalars[SCALAR_M0] & 0xff);
  return indexed < (row < ROW_A0 ? ROW_A0 : ROW_COUNT) ? indexed : otherwise;
}

static enum stop read_indexed(struct wave *wave, const struct step *step) {
  memcpy(wave->rows[step->destination], wave->rows[indexed_row(wave, step->sources[0].row, ROW_V0)],
         sizeof(row_t));
  return next_step(wave, step);
}
HANDLER(read_indexed);

static enum stop write_indexed(struct wave *wave, const struct step *step) {
  copy_lanes(wave->rows[indexed_row(wave, step->destination, ROW_DISCARDED)],
             wave->rows[step->sources[0].row], active_lanes(wave));
  return next_step(wave, step);
}
HANDLER(write_indexed);
