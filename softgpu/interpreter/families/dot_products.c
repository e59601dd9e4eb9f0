// Sums over the parts of registers: dot products, absolute differences and averages.
#include "reals.h"
#include "shuffles.h"

// Of the parts of a word that are `width` bits wide, counted from the lowest.
ALWAYS_INLINE int32_t part(uint32_t word, unsigned index, unsigned width, bool is_signed) {
  return is_signed ? sign_extended(word >> index * width, width)
                   : (int32_t)low_bits(word >> index * width, width);
}

#define DOT_FUNCTION(name, type)                                                    \
  ALWAYS_INLINE type name(uint32_t a, uint32_t b, unsigned width, bool is_signed) { \
    type sum = 0;                                                                   \
    _Pragma("GCC unroll 8") for (unsigned i = 0; i < 32 / width; i++) sum +=        \
        (type)part(a, i, width, is_signed) * part(b, i, width, is_signed);          \
    return sum;                                                                     \
  }
DOT_FUNCTION(wrapped_dot, uint32_t)
DOT_FUNCTION(exact_dot, int64_t)

#define DOT(n, width)                                                                                   \
  TERNARY(v_dot##n##_u32_u##width, U32, wrapped_dot(a, b, width, false) + c);                           \
  TERNARY(v_dot##n##_i32_i##width, U32, wrapped_dot(a, b, width, true) + c);                            \
  TERNARY(v_dot##n##_u32_u##width##_clamp, U32, LESSER(exact_dot(a, b, width, false) + c, UINT32_MAX)); \
  TERNARY(v_dot##n##_i32_i##width##_clamp, I32,                                                         \
          CLAMPED(exact_dot(a, b, width, true) + c, INT32_MIN, INT32_MAX));                             \
  VECTOR_ALIAS(v_dot##n##c_i32_i##width, v_dot##n##_i32_i##width, U32, U32, U32, U32, ACCUMULATES)
DOT(2, 16);
DOT(4, 8);
DOT(8, 4);

// Bits 0 and 1 of `signs` say whether the parts of a and of b are signed.
ALWAYS_INLINE int32_t mixed_dot(uint32_t a, uint32_t b, unsigned width, uint32_t signs) {
  const int32_t a_sign = (int32_t)(signs & 1) << (width - 1), b_sign = (int32_t)(signs >> 1 & 1)
                                                                       << (width - 1);
  int32_t sum = 0;
  _Pragma("GCC unroll 8") for (unsigned i = 0; i < 32 / width; i++) sum +=
      ((part(a, i, width, false) ^ a_sign) - a_sign) * ((part(b, i, width, false) ^ b_sign) - b_sign);
  return sum;
}

static bool translate_mixed_dot(struct translation *translation, const struct opcode *opcode) {
  const struct source sources[3] = {source_operand(translation, 1, U32), source_operand(translation, 2, U32),
                                    source_operand(translation, 3, U32)};
  emit_arithmetic(translation, opcode, rows_operand(translation, 0, 1), sources)->parameter =
      take_bits(&translation->instruction, "neg_lo", 0);
  return true;
}

#define MIXED_DOT(name, width)                                                           \
  VECTOR(wrapped_##name, U32, U32, U32, U32, 0, mixed_dot(a, b, width, parameter) + c);  \
  VECTOR(name##_clamp, I32, U32, U32, I32, 0,                                            \
         CLAMPED((int64_t)mixed_dot(a, b, width, parameter) + c, INT32_MIN, INT32_MAX)); \
  OPCODE(#name, I32, .translate = translate_mixed_dot, .run = run_wrapped_##name)
MIXED_DOT(v_dot4_i32_iu8, 8);
MIXED_DOT(v_dot8_i32_iu4, 4);

ALWAYS_INLINE float flushed_if(bool flushes, float value, float least) {
  return fabsf(value) < (flushes ? least : 0) ? copysignf(0, value) : value;
}

ALWAYS_INLINE double product_of_halves(uint32_t a, uint32_t b, bool flushes) {
  return flushed_if(flushes, half_to_float(a), 0x1p-14F) * flushed_if(flushes, half_to_float(b), 0x1p-14F);
}

ALWAYS_INLINE float dot_of_halves(uint32_t a, uint32_t b, float c, bool flushes) {
  const double sum = product_of_halves(a, b, flushes) + product_of_halves(a >> 16, b >> 16, flushes);
  return flushed_if(flushes, (float)(sum + flushed_if(flushes, c, 0x1p-126F)), 0x1p-126F);
}

ALWAYS_INLINE float dot_of_brain_floats(uint32_t a, uint32_t b, float c) {
  const double low = (double)flushed(as_float(a << 16)) * flushed(as_float(b << 16));
  const double high = (double)flushed(as_float(a & 0xffff0000)) * flushed(as_float(b & 0xffff0000));
  return flushed((float)(low + high + flushed(c)));
}

VECTOR(sum_of_halves, F32, U32, U32, F32, 0, dot_of_halves(a, b, c, parameter));
VECTOR(sum_of_brain_floats, F32, U32, U32, F32, 0, dot_of_brain_floats(a, b, c));
VECTOR(brain_sum_of_brain_floats, U16, U32, U32, U32, 0,
       float_to_brain(dot_of_brain_floats(a, b, as_float(c << 16))));

// CDNA takes denormals for zero here.
static bool translate_float_dot(struct translation *translation, const struct opcode *row) {
  struct opcode opcode = *row;
  opcode.parameter = !is_rdna(translation);
  return translate_vector(translation, &opcode);
}
OPCODE("v_dot2c_f32_f16", F32, {TWO_F16, TWO_F16, F32}, translate_float_dot, run_sum_of_halves,
       .traits = ACCUMULATES);
VECTOR_ALIAS(v_dot2c_f32_bf16, sum_of_brain_floats, F32, TWO_BF16, TWO_BF16, F32, ACCUMULATES);
VECTOR_ALIAS(v_dot2_f16_f16, sum_of_halves, F16, TWO_F16, TWO_F16, F16, 0);
VECTOR_ALIAS(v_dot2_bf16_bf16, brain_sum_of_brain_floats, U16, TWO_BF16, TWO_BF16, BF16, 0);

// A pair with its halves as op_sel and op_sel_hi pick them.
static struct source emit_selected(struct translation *translation, struct source pair, bool low_is_high,
                                   bool high_is_high) {
  const uint32_t selectors = (low_is_high ? 0x0302 : 0x0100) | (high_is_high ? 0x03020000 : 0x01000000);
  return selectors == 0x03020100
             ? pair
             : emit_value(translation, "v_perm_b32", NO_SOURCE, pair, constant_source(selectors));
}

static bool translate_packed_dot(struct translation *translation, const struct opcode *row) {
  struct instruction *instruction = &translation->instruction;
  const unsigned low = take_bits(instruction, "op_sel", 0), high = take_bits(instruction, "op_sel_hi", 7);
  const unsigned minus_low = take_bits(instruction, "neg_lo", 0),
                 minus_high = take_bits(instruction, "neg_hi", 0);
  struct source sources[3] = {first_source(translation, 1, row->sources[0]),
                              source_operand(translation, 2, row->sources[1]),
                              source_operand(translation, 3, F32)};
  for (unsigned i = 0; i < 2; i++) {
    sources[i] = emit_selected(translation, sources[i], low >> i & 1, high >> i & 1);
    sources[i].constant ^= (minus_low >> i & 1) << 15 | (minus_high >> i & 1) << 31;
  }
  sources[2].constant ^= (minus_low >> 2 & 1) << 31;
  emit_arithmetic(translation, row, rows_operand(translation, 0, 1), sources)->parameter =
      !is_rdna(translation);
  emit_dpp_end(translation);
  return minus_high >> 2 <= minus_low >> 2 && !translation->indexed;
}
OPCODE("v_dot2_f32_f16", F32, {TWO_F16, TWO_F16, F32}, translate_packed_dot, .run = run_sum_of_halves);
OPCODE("v_dot2_f32_bf16", F32, {TWO_BF16, TWO_BF16, F32}, translate_packed_dot,
       .run = run_sum_of_brain_floats);

// A masked sum leaves out the parts of b that are zero.
ALWAYS_INLINE uint32_t differences(uint32_t a, uint32_t b, unsigned width, bool masked) {
  uint32_t sum = 0;
  _Pragma("GCC unroll 4") for (unsigned i = 0; i < 32 / width; i++) {
    int32_t x = part(a, i, width, false), y = part(b, i, width, false);
    sum += masked && y == 0 ? 0 : GREATER(x, y) - LESSER(x, y);
  }
  return sum;
}

static uint64_t sliding_differences(uint64_t a, uint32_t b, uint64_t c, bool masked) {
  uint64_t sums = 0;
  for (unsigned i = 0; i < 4; i++)
    sums |= ((differences(a >> 8 * i, b, 8, masked) + (c >> 16 * i)) & 0xffff) << 16 * i;
  return sums;
}

TERNARY(v_sad_u8, U32, differences(a, b, 8, false) + c);
TERNARY(v_sad_hi_u8, U32, (differences(a, b, 8, false) << 16) + c);
TERNARY(v_sad_u16, U32, differences(a, b, 16, false) + c);
TERNARY(v_sad_u32, U32, GREATER(a, b) - LESSER(a, b) + c);
TERNARY(v_msad_u8, U32, differences(a, b, 8, true) + c);
VECTOR(v_qsad_pk_u16_u8, U64, U64, U32, U64, 0, sliding_differences(a, b, c, false));
VECTOR(v_mqsad_pk_u16_u8, U64, U64, U32, U64, 0, sliding_differences(a, b, c, true));
TERNARY(v_lerp_u8, U32, (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101));
