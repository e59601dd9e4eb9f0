// Packed and mixed-precision arithmetic, as two instructions on halves or one on floats.
#include "modifiers.h"
#include "shuffles.h"

// Of one half of the result: bit i is for source i.
struct selection {
  unsigned high, negated;
};

// The halves of a source of 32-bit values are two registers.
static struct source take_half(struct translation *translation, unsigned index, enum type type,
                               struct selection selection) {
  struct source source = source_operand(translation, index + 1, type == F16 ? TWO_F16 : type);
  bool high = selection.high >> index & 1;
  if (type >= U32 && high) {
    source.row += source.row != ROW_ZERO;
    source.scalar += source.scalar != SCALAR_ZERO;
    source.constant >>= 32;
    high = false;
  }
  return emit_modified(translation, source, type,
                       (struct source_modifiers){high, false, selection.negated >> index & 1});
}

// The second half must not read what the first has written.
static void emit_pair(struct translation *translation, const struct opcode *opcode,
                      struct source sources[2][3]) {
  unsigned destination = rows_operand(translation, 0, 2);
  for (unsigned i = 0; i < 3; i++)
    sources[1][i].row = emit_saved(translation, sources[1][i].row, destination);
  for (unsigned half = 0; half < 2; half++)
    emit_arithmetic(translation, opcode, destination + half, sources[half]);
}

static void emit_halves(struct translation *translation, const struct opcode *opcode,
                        struct source sources[2][3]) {
  unsigned results = temporary_rows(translation, 2);
  for (unsigned half = 0; half < 2; half++)
    emit_arithmetic(translation, opcode, results + half, sources[half]);
  emit_named(translation, "v_pack_b32_f16", rows_operand(translation, 0, 1), row_source(results),
             row_source(results + 1), NO_SOURCE);
}

static bool translate_packed(struct translation *translation, const struct opcode *row) {
  struct instruction *instruction = &translation->instruction;
  const struct opcode *opcode = row->traits & ACCUMULATES ? opcode_named("v_fma_f16")
                                                          : opcode_joined("v_", name_after(translation, row));
  if (!opcode || translation->indexed)
    return false;
  struct selection selections[2] = {
      {take_bits(instruction, "op_sel", 0), take_bits(instruction, "neg_lo", 0)},
      {take_bits(instruction, "op_sel_hi", 7), take_bits(instruction, "neg_hi", 0)}};
  if (row->traits & ACCUMULATES)
    instruction->operands[instruction->operand_count++] = instruction->operands[0];
  struct source sources[2][3];
  for (unsigned half = 0; half < 2; half++)
    for (unsigned i = 0; i < 3; i++)
      sources[half][i] = opcode->sources[i] == NONE
                             ? NO_SOURCE
                             : take_half(translation, i, opcode->result, selections[half]);
  (opcode->result == F32 ? emit_pair : emit_halves)(translation, opcode, sources);
  return opcode->result == F32 || opcode->result == F16 || !(selections[0].negated | selections[1].negated);
}
OPCODE("v_pk_*", .translate = translate_packed);
OPCODE("v_pk_fmac_f16", .translate = translate_packed, .traits = ACCUMULATES);

static bool translate_packed_move(struct translation *translation, const struct opcode *opcode) {
  (void)opcode;
  struct selection selection = {take_bits(&translation->instruction, "op_sel", 0), 0};
  take_modifier(&translation->instruction, "op_sel_hi"); // has no effect here
  struct source sources[2][3] = {{take_half(translation, 0, U32, selection), NO_SOURCE, NO_SOURCE},
                                 {take_half(translation, 1, U32, selection), NO_SOURCE, NO_SOURCE}};
  emit_pair(translation, opcode_named("v_mov_b32"), sources);
  return !translation->indexed;
}
OPCODE("v_pk_mov_b32", .translate = translate_packed_move);

// Here op_sel_hi says which sources are halves, and the parameter at which bit a half is written.
static bool translate_mixed(struct translation *translation, const struct opcode *row) {
  struct instruction *instruction = &translation->instruction;
  unsigned high = take_bits(instruction, "op_sel", 0), halves = take_bits(instruction, "op_sel_hi", 0);
  if (instruction->operand_count != 4 || translation->indexed)
    return false;
  struct source sources[3];
  for (unsigned i = 0; i < 3; i++) {
    enum type type = halves >> i & 1 ? F16 : F32;
    const struct operand *operand = &instruction->operands[i + 1];
    sources[i] = emit_modified(
        translation, (i == 0 ? first_source : source_operand)(translation, i + 1, type), type,
        (struct source_modifiers){(high & halves) >> i & 1, operand->absolute, operand->negated});
  }
  struct opcode fused = *opcode_named("v_fma_f32");
  fused.result = row->result;
  unsigned destination = rows_operand(translation, 0, 1);
  unsigned result = row->result == F16 ? temporary_rows(translation, 1) : destination;
  emit_arithmetic(translation, &fused, result, sources);
  if (row->result == F16)
    emit_field(translation, destination, row_source(result), row->parameter, 16);
  emit_dpp_end(translation);
  return true;
}
OPCODE("v_fma_mix_f32", F32, .translate = translate_mixed);
OPCODE("v_fma_mixlo_f16", F16, .translate = translate_mixed, .parameter = 0);
OPCODE("v_fma_mixhi_f16", F16, .translate = translate_mixed, .parameter = 16);
