#include "modifiers.h"

#include "../numbers.h"
#include "shuffles.h"

enum { RESULT_INDEX = 3 }; // in op_sel, and among the indexed operands

static unsigned bits_of(enum type type) {
  return type < U32 ? 16 : 32 * rows_of(type);
}

struct source emit_modified(struct translation *translation, struct source source, enum type type,
                            struct source_modifiers modifiers) {
  bool constant = source.row == ROW_ZERO && source.scalar == SCALAR_ZERO;
  struct source shift = constant_source(modifiers.high_half ? 16 : 0);
  if (constant) {
    source.constant >>= shift.constant;
    if (type == F16)
      source.constant = float_bits(half_to_float(source.constant));
  } else if (type == F16) {
    unsigned row = temporary_rows(translation, 1);
    emit_named(translation, "widen_half", row, source, NO_SOURCE, NO_SOURCE)->parameter = shift.constant;
    source = row_source(row);
  } else if (modifiers.high_half) {
    source = emit_value(translation, "v_lshrrev_b32", shift, source, NO_SOURCE);
  }
  uint64_t sign = 1ULL << (bits_of(type == F16 ? F32 : type) - 1);
  if (modifiers.absolute)
    source = emit_value(translation, rows_of(type) == 2 ? "and_b64" : "v_and_b32", source,
                        constant_source(~sign), NO_SOURCE);
  source.constant ^= modifiers.negated ? sign : 0;
  return source;
}

// The bytes or word that an SDWA modifier selects.
struct field {
  unsigned shift, width;
};

static struct field take_field(struct instruction *instruction, const char *name) {
  const char *value = take_modifier(instruction, name);
  if (!value || strcmp(value, "DWORD") == 0)
    return (struct field){0, 32};
  unsigned width = after_prefix(value, "BYTE_") ? 8 : 16;
  return (struct field){width * (value[strlen(value) - 1] - '0'), width};
}

static void emit_field(struct translation *translation, unsigned destination, struct source value,
                       struct field field, struct source background) {
  struct source mask = constant_source(low_bits(UINT32_MAX, field.width) << field.shift);
  emit_named(translation, "insert_field", destination, value, mask, background)->parameter = field.shift;
}

void emit_half(struct translation *translation, unsigned destination, struct source value, bool high) {
  emit_field(translation, destination, value, (struct field){high ? 16 : 0, 16}, row_source(destination));
}

static struct source take_source(struct translation *translation, unsigned operand_index, unsigned index,
                                 enum type type, bool high_half) {
  struct source source = source_operand(translation, operand_index, type);
  if (translation->refused)
    return source;
  const struct operand *operand = &translation->instruction.operands[operand_index];
  if (translation->indexed >> index & 1 && operand->kind == OPERAND_ROWS) {
    translation->refused |= operand->count != 1;
    source = emit_value(translation, "read_indexed", source, NO_SOURCE, NO_SOURCE);
  }
  if (index == 0 && has_dpp(&translation->instruction))
    source = emit_dpp_source(translation, source.row, rows_of(type));
  struct field field = take_field(&translation->instruction, index == 0   ? "src0_sel"
                                                             : index == 1 ? "src1_sel"
                                                                          : "");
  if (field.width == 16 && bits_of(type) == 16)
    high_half = field.shift;
  else if (field.width < 32)
    source = emit_value(translation, operand->sign_extended ? "signed_field" : "unsigned_field", source,
                        constant_source(32 - field.shift - field.width), constant_source(32 - field.width));
  translation->refused |= high_half && bits_of(type) != 16;
  return emit_modified(translation, source, type,
                       (struct source_modifiers){high_half, operand->absolute, operand->negated});
}

struct step *emit_arithmetic(struct translation *translation, const struct opcode *opcode,
                             unsigned destination, const struct source sources[3]) {
  struct instruction *instruction = &translation->instruction;
  enum type type = opcode->result;
  bool real = type == F16 || type == F32 || type == F64, clamped = take_modifier(instruction, "clamp");
  float factor =
      real ? (float)take_number(instruction, "mul", 1) / (float)take_number(instruction, "div", 1) : 1;
  if (clamped && !real)
    opcode = opcode_formatted("%s_clamp", opcode->name);

  const char *later[3];
  unsigned count = 0;
  if (factor != 1)
    later[count++] = type == F64 ? "scale_f64" : type == F32 ? "scale_f32" : "scale_f16";
  if (clamped && real)
    later[count++] = type == F64 ? "clamp_f64" : "clamp_f32";
  if (type == F16)
    later[count++] = "narrow_to_half";
  unsigned between = count ? temporary_rows(translation, rows_of(type)) : destination;
  struct step *step = emit_opcode(translation, opcode, between, sources[0], sources[1], sources[2]);
  for (unsigned i = 0; i < count; i++)
    emit_named(translation, later[i], i + 1 == count ? destination : between, row_source(between),
               constant_source(float_bits(factor)), NO_SOURCE);
  return step;
}

// Where the result is not simply the whole destination, it is computed elsewhere and then put in place.
static struct step *emit_placed(struct translation *translation, const struct opcode *opcode,
                                unsigned destination, const struct source sources[3], bool high_half) {
  struct field field = take_field(&translation->instruction, "dst_sel");
  const char *unused = take_modifier(&translation->instruction, "dst_unused");
  bool indexed = translation->indexed >> RESULT_INDEX & 1 && opcode->result != NONE;
  bool half = opcode->traits & KEEPS_HALF && !unused;
  translation->refused |=
      (high_half && !half) || (indexed && (half || unused || rows_of(opcode->result) != 1));
  if (field.width == 32 && !half && !indexed)
    return emit_arithmetic(translation, opcode, destination, sources);

  struct source value = row_source(temporary_rows(translation, 1));
  struct step *step = emit_arithmetic(translation, opcode, value.row, sources);
  if (indexed) {
    emit_named(translation, "write_indexed", destination, value, NO_SOURCE, NO_SOURCE);
  } else if (half) {
    emit_half(translation, destination, value, high_half);
  } else if (unused && strcmp(unused, "UNUSED_SEXT") == 0) {
    struct source spare = constant_source(32 - field.width);
    value = emit_value(translation, "signed_field", value, spare, spare);
    emit_named(translation, "v_lshlrev_b32", destination, constant_source(field.shift), value, NO_SOURCE);
  } else {
    bool preserved = unused && strcmp(unused, "UNUSED_PRESERVE") == 0;
    emit_field(translation, destination, value, field, preserved ? row_source(destination) : NO_SOURCE);
  }
  return step;
}

bool translate_vector(struct translation *translation, const struct opcode *opcode) {
  struct instruction *instruction = &translation->instruction;
  unsigned traits = opcode->traits, next = 0, count = 0;
  unsigned destination =
      opcode->result != NONE ? rows_operand(translation, next++, rows_of(opcode->result)) : 0;
  unsigned flag_out = traits & FLAG_OUT ? scalars_operand(translation, next++, 2) : 0;
  unsigned high_halves = take_bits(instruction, "op_sel", 0);
  bool dpp = has_dpp(instruction);

  struct source sources[3] = {NO_SOURCE, NO_SOURCE, NO_SOURCE};
  for (; count < (traits & ACCUMULATES ? 2 : 3) && opcode->sources[count] != NONE; count++)
    sources[count ^ !!(traits & SWAPPED)] =
        take_source(translation, next++, count, opcode->sources[count], high_halves >> count & 1);
  if (traits & ACCUMULATES)
    sources[2] =
        emit_modified(translation, row_source(destination), opcode->sources[2], (struct source_modifiers){0});
  bool names_flag = traits & FLAG_IN && next < instruction->operand_count;
  unsigned flag_in = names_flag ? scalars_operand(translation, next++, 2) : SCALAR_VCC;

  struct step *step = emit_placed(translation, opcode, destination, sources, high_halves >> count & 1);
  step->flag_in = flag_in;
  step->flag_out = flag_out;
  step->inverted = traits & INVERTED ? -1 : 0;
  if (dpp)
    emit_dpp_end(translation);
  return next == instruction->operand_count;
}
