#include "translation.h"

#include "numbers.h"

#include <stdlib.h>

void *allocate_with_code(struct allocation **allocations, size_t size) {
  void *memory;
  if (posix_memalign(&memory, _Alignof(struct allocation), sizeof(struct allocation) + size) != 0)
    return NULL;
  struct allocation *allocation = memory;
  allocation->next = *allocations;
  *allocations = allocation;
  return allocation->bytes;
}

struct step *emit(struct translation *translation, handler *run) {
  if (translation->step_count == COUNT_OF(translation->steps)) {
    translation->refused = true;
    translation->step_count--;
  }
  struct step *step = &translation->steps[translation->step_count++];
  *step = (struct step){.run = run,
                        .sources = {NO_SOURCE, NO_SOURCE, NO_SOURCE},
                        .offset = translation->offset,
                        .ordinal = translation->ordinal};
  return step;
}

static enum form form_of(struct source a, struct source b) {
  const bool a_is_row = a.scalar == SCALAR_ZERO && !a.constant,
             b_is_row = b.scalar == SCALAR_ZERO && !b.constant;
  if (a.row == ROW_ZERO && b_is_row)
    return UNIFORM_AND_ROW;
  if (a_is_row && b.row == ROW_ZERO)
    return ROW_AND_UNIFORM;
  return a_is_row && b_is_row ? TWO_ROWS : ANY_FORM;
}

struct step *emit_opcode(struct translation *translation, const struct opcode *opcode, unsigned destination,
                         struct source a, struct source b, struct source c) {
  translation->refused |= !opcode;
  struct step *step = emit(translation, !opcode            ? NULL
                                        : opcode->variants ? opcode->variants[form_of(a, b)]
                                                           : opcode->run);
  step->parameter = opcode ? opcode->parameter : 0;
  step->destination = destination;
  step->sources[0] = a;
  step->sources[1] = b;
  step->sources[2] = c;
  return step;
}

struct step *emit_named(struct translation *translation, const char *name, unsigned destination,
                        struct source a, struct source b, struct source c) {
  return emit_opcode(translation, opcode_named(name), destination, a, b, c);
}

struct source emit_value(struct translation *translation, const char *name, struct source a, struct source b,
                         struct source c) {
  const struct opcode *opcode = opcode_named(name);
  unsigned row = temporary_rows(translation, opcode && rows_of(opcode->result) == 2 ? 2 : 1);
  emit_opcode(translation, opcode, row, a, b, c);
  return row_source(row);
}

void emit_copy(struct translation *translation, unsigned destination, struct source value) {
  emit_named(translation, "v_mov_b32", destination, value, NO_SOURCE, NO_SOURCE);
}

unsigned emit_saved(struct translation *translation, unsigned row, unsigned overwritten) {
  return row == overwritten ? emit_value(translation, "v_mov_b32", row_source(row), NO_SOURCE, NO_SOURCE).row
                            : row;
}

void emit_lanes_begin(struct translation *translation, struct source lanes) {
  emit_named(translation, "replace_exec", SCALAR_SAVED_EXEC, lanes, NO_SOURCE, NO_SOURCE);
}

void emit_lanes_end(struct translation *translation) {
  emit_named(translation, "s_mov_b64", SCALAR_EXEC, scalar_source(SCALAR_SAVED_EXEC), NO_SOURCE, NO_SOURCE);
}

unsigned temporary_rows(struct translation *translation, unsigned count) {
  unsigned first = ROW_TEMPORARY + translation->next_temporary;
  translation->next_temporary += count;
  translation->refused |= first + count > ROW_V0;
  return first;
}

static const struct operand *operand_at(const struct translation *translation, unsigned index) {
  static const struct operand missing = {.kind = OPERAND_WORD, .word = ""};
  const struct instruction *instruction = &translation->instruction;
  return index < instruction->operand_count ? &instruction->operands[index] : &missing;
}

static unsigned registers_operand(struct translation *translation, unsigned index, enum operand_kind kind,
                                  unsigned count) {
  const struct operand *operand = operand_at(translation, index);
  translation->refused |= operand->kind != kind || operand->count != count;
  return operand->first;
}

unsigned rows_operand(struct translation *translation, unsigned index, unsigned count) {
  return registers_operand(translation, index, OPERAND_ROWS, count);
}

unsigned scalars_operand(struct translation *translation, unsigned index, unsigned count) {
  if (operand_at(translation, index)->first == SCALAR_ZERO && !operand_at(translation, index)->count)
    return SCALAR_DISCARDED;
  return registers_operand(translation, index, OPERAND_SCALARS, count);
}

unsigned mask_operand(struct translation *translation, unsigned index, unsigned otherwise) {
  const struct operand *operand = operand_at(translation, index);
  translation->refused |= operand->kind != OPERAND_SCALARS;
  return operand->first == SCALAR_ZERO ? otherwise : operand->first;
}

// RDNA3 fills both halves of a pair with a constant, unless op_sel can do that.
static uint64_t real_bits(const struct translation *translation, double value, enum type type) {
  const uint32_t half = float_to_half((float)value, TO_NEAREST), brain = float_bits((float)value) >> 16;
  const bool fills_pair =
      translation->target->architecture == RDNA3 && translation->instruction.encoding != VOP3P;
  switch (type) {
  case F16:
  case F16_BITS: return half;
  case TWO_F16: return fills_pair ? half << 16 | half : half;
  case BF16: return brain;
  case TWO_BF16: return brain << 16 | brain;
  default: return rows_of(type) == 2 ? double_bits(value) : float_bits((float)value);
  }
}

static uint64_t literal_bits(uint32_t literal, enum type type) {
  if (type == F64)
    return (uint64_t)literal << 32;
  return type == I64 ? (uint64_t)(int32_t)literal : literal;
}

struct source source_operand(struct translation *translation, unsigned index, enum type type) {
  const struct operand *operand = operand_at(translation, index);
  switch (operand->kind) {
  case OPERAND_ROWS: return row_source(operand->first);
  case OPERAND_SCALARS: return scalar_source(operand->first);
  case OPERAND_INTEGER: return constant_source(operand->integer);
  case OPERAND_LITERAL: return constant_source(literal_bits(operand->integer, type));
  case OPERAND_REAL: return constant_source(real_bits(translation, operand->real, type));
  default: translation->refused = true; return NO_SOURCE;
  }
}

const char *word_operand(const struct translation *translation, unsigned index) {
  const struct operand *operand = operand_at(translation, index);
  return operand->kind == OPERAND_WORD ? operand->word : "";
}
