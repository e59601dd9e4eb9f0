// Moves between lanes, between a lane and a scalar register, and between indexed registers.
#include "chunk_moves.h"
#include "shuffles.h"

static enum stop v_readlane_b32(struct wave *wave, const struct step *step) {
  wave->scalars[step->destination] =
      wave->rows[step->sources[0].row][uniform32(wave, &step->sources[1]) & (wave->size - 1)];
  return next_step(wave, step);
}

static enum stop v_readfirstlane_b32(struct wave *wave, const struct step *step) {
  wave->scalars[step->destination] =
      wave->rows[step->sources[0].row][first_active_lane(wave)] ^ uniform32(wave, &step->sources[0]);
  return next_step(wave, step);
}

static enum stop v_writelane_b32(struct wave *wave, const struct step *step) {
  wave->rows[step->destination][uniform32(wave, &step->sources[1]) & (wave->size - 1)] =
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
  uint32_t *active = wave->rows[ROW_SPARE];
  FOR_EACH_CHUNK(wave, i) {
    chunks_of(active)[i] = chunk_mask(active_lanes(wave), i);
  }
  uint64_t lanes = 0;
  FOR_EACH_CHUNK(wave, i) {
    lanes |= (uint64_t)chunk_signs(shuffled_chunk(pattern, active, i)) << i * CHUNK_LANES;
  }
  return lanes;
}

// Gives the lanes that are to be written.
ALWAYS_INLINE uint64_t shuffle_row(struct wave *wave, const struct step *step, uint32_t *result) {
  const struct shuffle *pattern = step->shuffle;
  const uint32_t *row = wave->rows[step->sources[0].row];
  uint64_t active = active_lanes(wave), valid = pattern->valid;
  if (UNLIKELY(active != wave->all_lanes) && !pattern->reads_inactive)
    valid &= lanes_reading_active(wave, pattern);
  FOR_EACH_CHUNK(wave, i) {
    chunks_of(result)[i] = shuffled_chunk(pattern, row, i) & chunk_mask(valid, i);
  }
  return active & pattern->enabled & (valid | pattern->tolerant);
}

static enum stop shuffle(struct wave *wave, const struct step *step) {
  set_scalar_pair(wave, step->flag_out, shuffle_row(wave, step, wave->rows[step->destination]));
  return next_step(wave, step);
}
HANDLER(shuffle);

static enum stop shuffle_into(struct wave *wave, const struct step *step) {
  const uint64_t written = shuffle_row(wave, step, wave->rows[ROW_OFFSETS]);
  copy_lanes(wave, wave->rows[step->destination], wave->rows[ROW_OFFSETS], written);
  return next_step(wave, step);
}
HANDLER(shuffle_into);

enum { READS_INACTIVE = 1, READS_ZERO = 2, READS_OTHER_ROW = 16 }; // the first two as op_sel has them

// The second and third sources have four bits for each lane of a row of 16, which say the lane to read.
static enum stop permute_rows(struct wave *wave, const struct step *step) {
  const uint64_t selectors =
      (uint64_t)uniform32(wave, &step->sources[2]) << 32 | uniform32(wave, &step->sources[1]);
  const uint64_t active = active_lanes(wave),
                 readable = step->parameter & READS_INACTIVE ? ALL_LANES : active;
  const uint32_t *data = memcpy(wave->rows[ROW_SPARE], wave->rows[step->sources[0].row], sizeof(row_t));
  FOR_EACH_LANE_OF(active, lane) {
    const unsigned read =
        ((lane & 48) ^ (step->parameter & READS_OTHER_ROW)) | (selectors >> lane % 16 * 4 & 15);
    if (readable >> read & 1 || step->parameter & READS_ZERO)
      wave->rows[step->destination][lane] = readable >> read & 1 ? data[read] : 0;
  }
  return next_step(wave, step);
}

static bool translate_rows(struct translation *translation, const struct opcode *opcode) {
  emit_opcode(translation, opcode, rows_operand(translation, 0, 1),
              row_source(rows_operand(translation, 1, 1)), source_operand(translation, 2, U32),
              source_operand(translation, 3, U32))
      ->parameter |= take_op_sel(&translation->instruction);
  return true;
}
OPCODE("v_permlane16_b32", .translate = translate_rows, .run = permute_rows);
OPCODE("v_permlanex16_b32", .translate = translate_rows, .run = permute_rows, .parameter = READS_OTHER_ROW);

static enum stop v_permlane64_b32(struct wave *wave, const struct step *step) {
  for (unsigned lane = 0; lane < LANES; lane++)
    wave->rows[ROW_SPARE][lane] = wave->rows[step->sources[0].row][lane ^ 32];
  copy_lanes(wave, wave->rows[step->destination], wave->rows[ROW_SPARE],
             wave->size == LANES ? active_lanes(wave) : 0);
  return next_step(wave, step);
}

static bool translate_halves(struct translation *translation, const struct opcode *opcode) {
  return emit_opcode(translation, opcode, rows_operand(translation, 0, 1),
                     row_source(rows_operand(translation, 1, 1)), NO_SOURCE, NO_SOURCE);
}
OPCODE("v_permlane64_b32", .translate = translate_halves, .run = v_permlane64_b32);

// The sources of the next two are byte addresses of lanes, data, and the bits of an address that count. A
// lane's own address gives the others, as RDNA permutes each half of a wave of 64 by itself.
ALWAYS_INLINE void find_lane_addresses(struct wave *wave, const struct step *step) {
  const uint32_t counted = step->sources[2].constant, displacement = step->access.displacement;
  const chunk_t *addresses = chunks_of(wave->rows[step->sources[0].row]);
  FOR_EACH_CHUNK(wave, i) {
    chunks_of(wave->rows[ROW_OFFSETS])[i] =
        ((addresses[i] + displacement) & counted) | (chunks_of(wave->rows[ROW_LANE_OFFSETS])[i] & ~counted);
  }
}

static enum stop ds_bpermute_b32(struct wave *wave, const struct step *step) {
  const uint32_t *data = wave->rows[step->sources[1].row];
  uint32_t *offered = wave->rows[ROW_SPARE], *offsets = wave->rows[ROW_OFFSETS];
  const uint64_t active = active_lanes(wave);
  find_lane_addresses(wave, step);
  FOR_EACH_CHUNK(wave, i) {
    chunks_of(offered)[i] = chunks_of(data)[i] & chunk_mask(active, i);
  }
  chunk_t *out = chunks_of(wave->rows[step->destination]);
  FOR_EACH_CHUNK(wave, i) {
    out[i] = chunk_select(chunk_mask(active, i),
                          gather_words((const char *)offered, offsets + i * CHUNK_LANES, 4), out[i]);
  }
  return next_step(wave, step);
}

static enum stop ds_permute_b32(struct wave *wave, const struct step *step) {
  uint32_t *received = memset(wave->rows[ROW_SPARE], 0, sizeof(row_t));
  find_lane_addresses(wave, step);
  FOR_EACH_LANE_OF(active_lanes(wave), lane) {
    received[wave->rows[ROW_OFFSETS][lane] / 4] = wave->rows[step->sources[1].row][lane];
  }
  copy_lanes(wave, wave->rows[step->destination], received, active_lanes(wave));
  return next_step(wave, step);
}

static bool translate_permutation(struct translation *translation, const struct opcode *opcode) {
  emit_opcode(translation, opcode, rows_operand(translation, 0, 1),
              row_source(rows_operand(translation, 1, 1)), row_source(rows_operand(translation, 2, 1)),
              constant_source(4L * (translation->target->wave_size - 1)))
      ->access.displacement = (int32_t)take_number(&translation->instruction, "offset", 0);
  return true;
}
OPCODE("ds_bpermute_b32", .translate = translate_permutation, .run = ds_bpermute_b32);
OPCODE("ds_permute_b32", .translate = translate_permutation, .run = ds_permute_b32);

// The index is in M0, shifted left by the parameter, and has the bits of the second source. As on the
// hardware, one beyond the registers reads the first, and writes none.
static unsigned indexed_row(const struct wave *wave, const struct step *step, unsigned row,
                            unsigned otherwise) {
  const uint64_t indexed = row + (wave->scalars[SCALAR_M0] >> step->parameter & step->sources[1].constant);
  return indexed < (row < ROW_A0 ? ROW_A0 : ROW_COUNT) ? indexed : otherwise;
}

static enum stop read_indexed(struct wave *wave, const struct step *step) {
  memcpy(wave->rows[step->destination], wave->rows[indexed_row(wave, step, step->sources[0].row, ROW_V0)],
         sizeof(row_t));
  return next_step(wave, step);
}
HANDLER(read_indexed);

static enum stop write_indexed(struct wave *wave, const struct step *step) {
  copy_lanes(wave, wave->rows[indexed_row(wave, step, step->destination, ROW_DISCARDED)],
             wave->rows[step->sources[0].row], active_lanes(wave));
  return next_step(wave, step);
}
HANDLER(write_indexed);

enum { INDEXES_SOURCE = 1, INDEXES_RESULT = 2, HAS_TWO_INDICES = 4 };

static bool translate_relative(struct translation *translation, const struct opcode *opcode) {
  const struct operand *source = &translation->instruction.operands[1];
  const struct source mask = constant_source(opcode->traits & HAS_TWO_INDICES ? 0x3ff : UINT32_MAX);
  const unsigned destination = rows_operand(translation, 0, 1);
  const struct source value =
      emit_value(translation, opcode->traits & INDEXES_SOURCE ? "read_indexed" : "v_mov_b32",
                 source_operand(translation, 1, U32), mask, NO_SOURCE);
  if (opcode->traits & INDEXES_RESULT)
    emit_named(translation, "write_indexed", destination, value, mask, NO_SOURCE)->parameter =
        opcode->traits & HAS_TWO_INDICES ? 16 : 0;
  else
    emit_copy(translation, destination, value);
  return !source->negated && !source->absolute;
}
OPCODE("v_movrels_b32", .translate = translate_relative, .traits = INDEXES_SOURCE);
OPCODE("v_movreld_b32", .translate = translate_relative, .traits = INDEXES_RESULT);
OPCODE("v_movrelsd_b32", .translate = translate_relative, .traits = INDEXES_SOURCE | INDEXES_RESULT);
OPCODE("v_movrelsd_2_b32", .translate = translate_relative,
       .traits = INDEXES_SOURCE | INDEXES_RESULT | HAS_TWO_INDICES);
