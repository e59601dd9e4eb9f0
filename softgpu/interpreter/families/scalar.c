// Scalar arithmetic.
#include "../numbers.h"
#include "../translation.h"

enum {
  READS_RESULT = 1 << 0, // its first source is the register that it writes
  SHORT_SIGNED = 1 << 1, // its constant is 16 bits that extend by their sign
};

static bool translate_scalar(struct translation *translation, const struct opcode *opcode) {
  struct step *step = emit(translation, opcode->run);
  unsigned next = 0;
  if (opcode->result != NONE)
    step->destination = scalars_operand(translation, next++, rows_of(opcode->result));
  if (opcode->traits & READS_RESULT)
    next = 0;
  for (int i = 0; i < 2 && opcode->sources[i] != NONE; i++) {
    step->sources[i] = source_operand(translation, next++, opcode->sources[i]);
    if (opcode->traits & SHORT_SIGNED)
      step->sources[i].constant = (int16_t)step->sources[i].constant;
  }
  return next == translation->instruction.operand_count;
}

typedef uint32_t NONE_value, U32_value;
typedef int32_t I32_value;
typedef uint64_t U64_value;
typedef int64_t I64_value;

ALWAYS_INLINE uint64_t read_source(const struct wave *wave, const struct source *source, enum type type) {
  return rows_of(type) == 2 ? uniform64(wave, source) : uniform32(wave, source);
}

ALWAYS_INLINE uint64_t read_register(const struct wave *wave, unsigned index, enum type type) {
  return rows_of(type) == 2 ? scalar_pair(wave, index) : wave->scalars[index];
}

ALWAYS_INLINE void write_register(struct wave *wave, unsigned index, enum type type, uint64_t value) {
  if (rows_of(type) == 2)
    set_scalar_pair(wave, index, value);
  else if (rows_of(type) == 1)
    wave->scalars[index] = value;
}

#define SCC wave->scalars[SCALAR_SCC]

#define SCALAR_ALIAS(name, original, D, A, B, flags) \
  OPCODE(#name, D, {A, B}, translate_scalar, .run = run_##original, .traits = (flags))

// The value, d, is an expression of the sources a and b. The condition, of all three, is the next SCC.
#define SCALAR(name, D, A, B, flags, value, condition)                                        \
  static enum stop run_##name(struct wave *wave, const struct step *step) {                   \
    __attribute__((unused)) A##_value a = (A##_value)read_source(wave, &step->sources[0], A); \
    __attribute__((unused)) B##_value b = (B##_value)read_source(wave, &step->sources[1], B); \
    D##_value d = (D##_value)(value);                                                         \
    SCC = (condition);                                                                        \
    write_register(wave, step->destination, D, d);                                            \
    return next_step(wave, step);                                                             \
  }                                                                                           \
  SCALAR_ALIAS(name, name, D, A, B, flags)

#define PLAIN(name, D, A, B, value) SCALAR(name, D, A, B, 0, value, SCC)
#define TESTED(name, D, A, B, value) SCALAR(name, D, A, B, 0, value, d != 0)

SCALAR(s_add_u32, U32, U32, U32, 0, a + b, d < a);
SCALAR(s_sub_u32, U32, U32, U32, 0, a - b, b > a);
SCALAR(s_addc_u32, U32, U32, U32, 0, a + b + SCC, ((uint64_t)a + b + SCC) >> 32);
SCALAR(s_subb_u32, U32, U32, U32, 0, a - b - SCC, (uint64_t)b + SCC > a);
SCALAR(s_add_i32, U32, U32, U32, 0, a + b, ((a ^ d) & (b ^ d)) >> 31);
SCALAR(s_sub_i32, U32, U32, U32, 0, a - b, ((a ^ b) & (a ^ d)) >> 31);
SCALAR(s_min_i32, I32, I32, I32, 0, LESSER(a, b), a < b);
SCALAR(s_min_u32, U32, U32, U32, 0, LESSER(a, b), a < b);
SCALAR(s_max_i32, I32, I32, I32, 0, GREATER(a, b), a > b);
SCALAR(s_max_u32, U32, U32, U32, 0, GREATER(a, b), a > b);
PLAIN(s_mul_i32, U32, U32, U32, (a * b));
PLAIN(s_mul_hi_u32, U32, U32, U32, ((uint64_t)a * b) >> 32);
PLAIN(s_mul_hi_i32, I32, I32, I32, ((int64_t)a * b) >> 32);
TESTED(s_abs_i32, U32, I32, NONE, a < 0 ? -(uint32_t)a : (uint32_t)a);
TESTED(s_absdiff_i32, U32, U32, U32, (a - b) >> 31 ? b - a : a - b);
PLAIN(s_sext_i32_i8, I32, U32, NONE, sign_extended(a, 8));
PLAIN(s_sext_i32_i16, I32, U32, NONE, sign_extended(a, 16));
PLAIN(s_pack_ll_b32_b16, U32, U32, U32, (a & 0xffff) | b << 16);
PLAIN(s_pack_lh_b32_b16, U32, U32, U32, (a & 0xffff) | (b & 0xffff0000));
PLAIN(s_pack_hl_b32_b16, U32, U32, U32, a >> 16 | b << 16);
PLAIN(s_pack_hh_b32_b16, U32, U32, U32, a >> 16 | (b & 0xffff0000));

#define SHIFT_AND_ADD(n) \
  SCALAR(s_lshl##n##_add_u32, U32, U32, U32, 0, (a << (n)) + b, (((uint64_t)a << (n)) + b) >> 32 != 0)
SHIFT_AND_ADD(1);
SHIFT_AND_ADD(2);
SHIFT_AND_ADD(3);
SHIFT_AND_ADD(4);

// The field's offset and width are packed into one source. The value is already extended to 64 bits.
static uint64_t bit_field(uint64_t value, uint32_t field, unsigned bits, bool is_signed) {
  unsigned offset = field & (bits - 1), width = field >> 16 & 0x7f;
  uint64_t shifted = is_signed ? (uint64_t)((int64_t)value >> offset) : value >> offset;
  if (width == 0 || width >= bits)
    return width ? shifted : 0;
  shifted <<= 64 - width;
  return is_signed ? (uint64_t)((int64_t)shifted >> (64 - width)) : shifted >> (64 - width);
}

// Each group of `from` bits becomes `to` bits, which are all set if any of the group was.
static uint64_t regrouped(uint64_t value, unsigned from, unsigned to) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 64 / GREATER(from, to); i++)
    if (low_bits(value >> i * from, from))
      result |= (uint64_t)low_bits(UINT32_MAX, to) << i * to;
  return result;
}

static int leading_zeros(uint64_t value, int bits) {
  return value ? __builtin_clzll(value) - (64 - bits) : -1;
}

static uint64_t reversed_pair(uint64_t value) {
  return (uint64_t)reversed_bits(value) << 32 | reversed_bits(value >> 32);
}

#define BITWISE(n, U, I)                                                             \
  PLAIN(s_mov_b##n, U, U, NONE, a);                                                  \
  SCALAR(s_cmov_b##n, U, U, U, READS_RESULT, SCC ? b : a, SCC);                      \
  PLAIN(s_cselect_b##n, U, U, U, SCC ? a : b);                                       \
  TESTED(s_not_b##n, U, U, NONE, ~a);                                                \
  TESTED(s_and_b##n, U, U, U, (a & b));                                              \
  TESTED(s_or_b##n, U, U, U, a | b);                                                 \
  TESTED(s_xor_b##n, U, U, U, a ^ b);                                                \
  TESTED(s_andn2_b##n, U, U, U, a & ~b);                                             \
  TESTED(s_orn2_b##n, U, U, U, a | ~b);                                              \
  TESTED(s_nand_b##n, U, U, U, ~(a & b));                                            \
  TESTED(s_nor_b##n, U, U, U, ~(a | b));                                             \
  TESTED(s_xnor_b##n, U, U, U, ~(a ^ b));                                            \
  TESTED(s_lshl_b##n, U, U, U32, a << b % (n));                                      \
  TESTED(s_lshr_b##n, U, U, U32, a >> b % (n));                                      \
  TESTED(s_ashr_i##n, I, I, U32, a >> b % (n));                                      \
  PLAIN(s_bfm_b##n, U, U32, U32, ((1ULL << a % (n)) - 1) << b % (n));                \
  TESTED(s_bfe_u##n, U, U, U32, bit_field(a, b, n, false));                          \
  TESTED(s_bfe_i##n, I, I, U32, bit_field(a, b, n, true));                           \
  PLAIN(s_brev_b##n, U, U, NONE, reversed_pair(a) >> (64 - (n)));                    \
  TESTED(s_wqm_b##n, U, U, NONE, regrouped(a, 4, 4));                                \
  TESTED(s_quadmask_b##n, U, U, NONE, regrouped(a, 4, 1));                           \
  TESTED(s_bcnt0_i32_b##n, U32, U, NONE, (n)-__builtin_popcountll(a));               \
  TESTED(s_bcnt1_i32_b##n, U32, U, NONE, __builtin_popcountll(a));                   \
  PLAIN(s_ff0_i32_b##n, I32, U, NONE, __builtin_ffsll((int64_t)(U##_value) ~a) - 1); \
  PLAIN(s_ff1_i32_b##n, I32, U, NONE, __builtin_ffsll((int64_t)a) - 1);              \
  PLAIN(s_flbit_i32_b##n, I32, U, NONE, leading_zeros(a, n));                        \
  SCALAR(s_bitset0_b##n, U, U, U32, READS_RESULT, a & ~(1ULL << b % (n)), SCC);      \
  SCALAR(s_bitset1_b##n, U, U, U32, READS_RESULT, a | 1ULL << b % (n), SCC);         \
  SCALAR(s_bitcmp0_b##n, NONE, U, U32, 0, 0, !(a >> b % (n)&1));                     \
  SCALAR(s_bitcmp1_b##n, NONE, U, U32, 0, 0, a >> b % (n)&1)
BITWISE(32, U32, I32);
BITWISE(64, U64, I64);
PLAIN(s_flbit_i32, I32, I32, NONE, leading_zeros(a < 0 ? ~a : a, 32));
PLAIN(s_flbit_i32_i64, I32, I64, NONE, leading_zeros(a < 0 ? ~a : a, 64));
PLAIN(s_bitreplicate_b64_b32, U64, U32, NONE, regrouped(a, 1, 2));

SCALAR_ALIAS(s_movk_i32, s_mov_b32, U32, U32, NONE, SHORT_SIGNED);
SCALAR_ALIAS(s_cmovk_i32, s_cmov_b32, U32, U32, U32, SHORT_SIGNED | READS_RESULT);
SCALAR_ALIAS(s_addk_i32, s_add_i32, U32, U32, U32, SHORT_SIGNED | READS_RESULT);
SCALAR_ALIAS(s_mulk_i32, s_mul_i32, U32, U32, U32, SHORT_SIGNED | READS_RESULT);

#define COMPARISON(name, test)                                                         \
  SCALAR(s_cmp_##name##_i32, NONE, I32, I32, 0, 0, test);                              \
  SCALAR(s_cmp_##name##_u32, NONE, U32, U32, 0, 0, test);                              \
  SCALAR_ALIAS(s_cmpk_##name##_i32, s_cmp_##name##_i32, NONE, I32, I32, SHORT_SIGNED); \
  SCALAR_ALIAS(s_cmpk_##name##_u32, s_cmp_##name##_u32, NONE, U32, U32, 0)
COMPARISON(eq, a == b);
COMPARISON(lg, a != b);
COMPARISON(gt, a > b);
COMPARISON(ge, a >= b);
COMPARISON(lt, a < b);
COMPARISON(le, a <= b);
SCALAR(s_cmp_eq_u64, NONE, U64, U64, 0, 0, a == b);
SCALAR(s_cmp_lg_u64, NONE, U64, U64, 0, 0, a != b);

// These set EXEC from a source, a, and from itself, and give its old value or its new.
#define NEW_EXEC(name, U, value, result)                                                                     \
  static enum stop run_##name(struct wave *wave, const struct step *step) {                                  \
    const U##_value a = read_source(wave, &step->sources[0], U), exec = read_register(wave, SCALAR_EXEC, U), \
                    d = (value);                                                                             \
    write_register(wave, step->destination, U, result);                                                      \
    write_register(wave, SCALAR_EXEC, U, d);                                                                 \
    SCC = d != 0;                                                                                            \
    return next_step(wave, step);                                                                            \
  }                                                                                                          \
  SCALAR_ALIAS(name, name, U, U, NONE, 0)

#define NEW_EXECS(n, U)                                  \
  NEW_EXEC(s_and_saveexec_b##n, U, (a & exec), exec);    \
  NEW_EXEC(s_or_saveexec_b##n, U, a | exec, exec);       \
  NEW_EXEC(s_xor_saveexec_b##n, U, a ^ exec, exec);      \
  NEW_EXEC(s_andn1_saveexec_b##n, U, (~a & exec), exec); \
  NEW_EXEC(s_andn2_saveexec_b##n, U, a & ~exec, exec);   \
  NEW_EXEC(s_orn1_saveexec_b##n, U, ~a | exec, exec);    \
  NEW_EXEC(s_orn2_saveexec_b##n, U, a | ~exec, exec);    \
  NEW_EXEC(s_nand_saveexec_b##n, U, ~(a & exec), exec);  \
  NEW_EXEC(s_nor_saveexec_b##n, U, ~(a | exec), exec);   \
  NEW_EXEC(s_xnor_saveexec_b##n, U, ~(a ^ exec), exec);  \
  NEW_EXEC(s_andn1_wrexec_b##n, U, (~a & exec), d);      \
  NEW_EXEC(s_andn2_wrexec_b##n, U, a & ~exec, d)
NEW_EXECS(32, U32);
NEW_EXECS(64, U64);

// For emit_lanes_begin. It leaves SCC alone.
static enum stop replace_exec(struct wave *wave, const struct step *step) {
  const uint64_t lanes = uniform64(wave, &step->sources[0]);
  set_scalar_pair(wave, step->destination, scalar_pair(wave, SCALAR_EXEC));
  set_scalar_pair(wave, SCALAR_EXEC, lanes);
  return next_step(wave, step);
}
HANDLER(replace_exec);

ALWAYS_INLINE enum stop move_relative(struct wave *wave, const struct step *step, unsigned count,
                                      bool relative_source) {
  uint64_t index =
      (uint64_t)wave->scalars[SCALAR_M0] + (relative_source ? step->sources[0].scalar : step->destination);
  if (index + count > SCALAR_VCC)
    return wave_fault(wave, step, KERNEL_FAULT_APERTURE, "indexed beyond its scalar registers");
  uint64_t value = relative_source ? scalar_pair(wave, index) : uniform64(wave, &step->sources[0]);
  memcpy(&wave->scalars[relative_source ? step->destination : index], &value, count * sizeof(uint32_t));
  return next_step(wave, step);
}

#define MOVE_RELATIVE(name, U, relative_source)                             \
  static enum stop run_##name(struct wave *wave, const struct step *step) { \
    return move_relative(wave, step, rows_of(U), relative_source);          \
  }                                                                         \
  SCALAR_ALIAS(name, name, U, U, NONE, 0)
MOVE_RELATIVE(s_movrels_b32, U32, true);
MOVE_RELATIVE(s_movrels_b64, U64, true);
MOVE_RELATIVE(s_movreld_b32, U32, false);
MOVE_RELATIVE(s_movreld_b64, U64, false);
