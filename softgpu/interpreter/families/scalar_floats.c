// RDNA 3.5's scalar arithmetic on floats. Each instruction runs as its vector namesake, in lane 0 of a
// temporary.
#include "../translation.h"

#include <stdio.h>

enum { READS_HIGH_HALF = 1 };

static bool translate_in_lane(struct translation *translation, const char *rest_of_name,
                              struct operand result) {
  struct instruction *instruction = &translation->instruction;
  char name[sizeof instruction->name];
  snprintf(name, sizeof name, "v_%s", rest_of_name);
  memcpy(instruction->name, name, sizeof name);
  instruction->operands[0] = result;
  const struct opcode *opcode = opcode_for(name);
  return opcode && opcode->translate(translation, opcode);
}

// A result of 16 bits has zeros above it.
static bool translate_arithmetic(struct translation *translation, const struct opcode *row) {
  struct instruction *instruction = &translation->instruction;
  const unsigned destination = scalars_operand(translation, 0, 1), result = temporary_rows(translation, 1);
  emit_lanes_begin(translation, constant_source(1));
  emit_named(translation, "v_and_b32", result, scalar_source(destination), constant_source(row->parameter),
             NO_SOURCE);
  instruction->op_sel = row->traits & READS_HIGH_HALF ? 1 : 0;
  const bool built = translate_in_lane(
      translation, instruction->op_sel ? "cvt_f32_f16" : after_prefix(instruction->name, "s_"),
      (struct operand){.kind = OPERAND_ROWS, .first = result, .count = 1});
  emit_lanes_end(translation);
  emit_named(translation, "v_readlane_b32", destination, row_source(result), NO_SOURCE, NO_SOURCE);
  return built;
}

// The parameter has the bits of the destination that an accumulating instruction reads.
OPCODE("s_fmac_f32", .translate = translate_arithmetic, .parameter = UINT32_MAX);
OPCODE("s_fmac_f16", .translate = translate_arithmetic, .parameter = UINT16_MAX);
OPCODE("s_cvt_hi_f32_f16", .translate = translate_arithmetic, .traits = READS_HIGH_HALF);

// The integer instructions of these names have rows of their own.
#define ARITHMETIC(start) OPCODE(start "_*", .translate = translate_arithmetic)
ARITHMETIC("s_add");
ARITHMETIC("s_sub");
ARITHMETIC("s_mul");
ARITHMETIC("s_min");
ARITHMETIC("s_max");
ARITHMETIC("s_fmaak");
ARITHMETIC("s_fmamk");
ARITHMETIC("s_ceil");
ARITHMETIC("s_floor");
ARITHMETIC("s_trunc");
ARITHMETIC("s_rndne");
ARITHMETIC("s_cvt");

static bool translate_comparison(struct translation *translation, const struct opcode *row) {
  (void)row;
  struct instruction *instruction = &translation->instruction;
  memmove(&instruction->operands[1], &instruction->operands[0], 2 * sizeof(struct operand));
  instruction->operand_count++;
  emit_lanes_begin(translation, constant_source(1));
  const bool built =
      translate_in_lane(translation, after_prefix(instruction->name, "s_"),
                        (struct operand){.kind = OPERAND_SCALARS, .first = SCALAR_SCC, .count = 1});
  emit_lanes_end(translation);
  return built;
}
OPCODE("s_cmp_*", .translate = translate_comparison);
