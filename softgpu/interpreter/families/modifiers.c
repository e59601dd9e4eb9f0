#include "modifiers.h"

#include "../numbers.h"
#include "shuffles.h"

enum { RESULT_INDEX = 3 }; // in op_sel, and among the indexed operands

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
  uint64_t sign = 1ULL << (rows_of(type) == 2 ? 63 : is_16_bits(type) && type != F16 ? 15 : 31);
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

static void emit_merged(struct translation *translation, unsigned destination, struct source value,
                        struct field field, struct source background) {
  struct source mask = constant_source(low_bits(UINT32_MAX, field.width) << field.shift);
  emit_named(translation, "insert_field", destination, value, mask, background)->parameter = field.shift;
}

void emit_field(struct translation *translation, unsigned destination, struct source value, unsigned shift,
                unsigned width) {
  emit_merged(translation, destination, value, (struct field){shift, width}, row_source(destination));
}

struct source first_source(struct translation *translation, unsigned index, enum type type) {
  struct source source = source_operand(translation, index, type);
  return has_dpp(&translation->instruction) ? emit_dpp_source(translation, source.row, rows_of(type))
                                            : source;
}

// The bits of M0 that s_set_gpr_idx_on sets.
static const struct source index_mask = {0xff, ROW_ZERO, SCALAR_ZERO};

static struct source take_source(struct translation *translation, unsigned operand_index, unsigned index,
                                 enum type type, bool high_half) {
  struct source source = (index == 0 ? first_source : source_operand)(translation, operand_index, type);
  if (translation->refused)
    return source;
  const struct operand *operand = &translation->instruction.operands[operand_index];
  if (translation->indexed >> index & 1 && operand->kind == OPERAND_ROWS) {
    translation->refused |= operand->count != 1 || has_dpp(&translation->instruction);
    source = emit_value(translation, "read_indexed", source, index_mask, NO_SOURCE);
  }
  struct field field = take_field(&translation->instruction, index == 0   ? "src0_sel"
                                                             : index == 1 ? "src1_sel"
                                                                          : "");
  if (field.width == 16 && is_16_bits(type))
    high_half = field.shift;
  else if (field.width < 32)
    source = emit_value(translation, operand->sign_extended ? "signed_field" : "unsigned_field", source,
                        constant_source(32 - field.shift - field.width), constant_source(32 - field.width));
  translation->refused |= high_half && !is_16_bits(type);
  translation->refused |= (type == TWO_F16 || type == TWO_BF16) && (operand->absolute || operand->negated);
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
    opcode = opcode_joined(opcode->name, "_clamp");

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
  bool half =
      (opcode->traits & KEEPS_HALF || (is_rdna(translation) && is_16_bits(opcode->result))) && !unused;
  translation->refused |=
      (high_half && !half) || (indexed && (half || unused || rows_of(opcode->result) != 1));
  if (field.width == 32 && !half && !indexed)
    return emit_arithmetic(translation, opcode, destination, sources);

  struct source value = row_source(temporary_rows(translation, 1));
  struct step *step = emit_arithmetic(translation, opcode, value.row, sources);
  if (indexed) {
    emit_named(translation, "write_indexed", destination, value, index_mask, NO_SOURCE);
  } else if (half) {
    emit_field(translation, destination, value, high_half ? 16 : 0, 16);
  } else if (unused && strcmp(unused, "UNUSED_SEXT") == 0) {
    struct source spare = constant_source(32 - field.width);
    value = emit_value(translation, "signed_field", value, spare, spare);
    emit_named(translation, "v_lshlrev_b32", destination, constant_source(field.shift), value, NO_SOURCE);
  } else {
    bool preserved = unused && strcmp(unused, "UNUSED_PRESERVE") == 0;
    emit_merged(translation, destination, value, field, preserved ? row_source(destination) : NO_SOURCE);
  }
  return step;
}

// In RDNA3's short encodings, an operand of 16 bits in the upper 128 registers is the high half of a lower
// one.
static bool take_high_half(struct translation *translation, unsigned index, enum type type) {
  struct operand *operand = &translation->instruction.operands[index];
  const bool is_high = translation->target->architecture == RDNA3 &&
                       translation->instruction.encoding == SHORT_VECTOR && is_16_bits(type) &&
                       operand->kind == OPERAND_ROWS && operand->first >= ROW_V0 + 128;
  operand->first -= is_high ? 128 : 0;
  return is_high;
}

// The operands are the result, the flags that it gives, the sources, and the flags that it takes.
static unsigned take_flag_out(struct translation *translation, const struct opcode *opcode, unsigned *next) {
  const struct instruction *instruction = &translation->instruction;
  const bool is_named = opcode->result != NONE || instruction->operand_count > 2;
  *next += is_named;
  if (opcode->traits & WRITES_EXEC) // after DPP, EXEC is set from its copy
    return has_dpp(instruction) ? SCALAR_SAVED_EXEC : SCALAR_EXEC;
  if (instruction->encoding == VOP3)
    return instruction->flag_out;
  return is_named ? mask_operand(translation, *next - 1, SCALAR_DISCARDED) : SCALAR_VCC;
}

bool translate_vector(struct translation *translation, const struct opcode *opcode) {
  struct instruction *instruction = &translation->instruction;
  const unsigned traits = opcode->traits, op_sel = take_op_sel(instruction);
  const unsigned high_halves = traits & FLAG_OUT && opcode->result != NONE ? 0 : op_sel;
  const bool high_result = take_high_half(translation, 0, opcode->result) || high_halves >> RESULT_INDEX & 1;
  unsigned next = 0;
  const unsigned destination =
      opcode->result != NONE ? rows_operand(translation, next++, rows_of(opcode->result)) : 0;
  const unsigned flag_out = traits & FLAG_OUT ? take_flag_out(translation, opcode, &next) : 0;

  struct source sources[3] = {NO_SOURCE, NO_SOURCE, NO_SOURCE};
  for (unsigned i = 0; i < (traits & ACCUMULATES ? 2 : 3) && opcode->sources[i] != NONE; i++, next++) {
    const bool high = take_high_half(translation, next, opcode->sources[i]) || high_halves >> i & 1;
    sources[i ^ !!(traits & SWAPPED)] = take_source(translation, next, i, opcode->sources[i], high);
  }
  if (traits & ACCUMULATES)
    sources[2] = emit_modified(translation, row_source(destination), opcode->sources[2],
                               (struct source_modifiers){.high_half = high_result});
  const bool names_flag = traits & FLAG_IN && next < instruction->operand_count;
  const unsigned flag_in = names_flag ? mask_operand(translation, next++, SCALAR_ZERO) : SCALAR_VCC;

  struct step *step = emit_placed(translation, opcode, destination, sources, high_result);
  step->flag_in = flag_in;
  step->flag_out = flag_out;
  step->inverted = traits & INVERTED ? -1 : 0;
  emit_dpp_end(translation);

  return next == instruction->operand_count;
}
