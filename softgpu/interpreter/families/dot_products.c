// Sums over the parts of registers: dot products, absolute differences and averages.
#include "reals.h"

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

ALWAYS_INLINE double product_of_halves(uint32_t a, uint32_t b) {
  return flushed_half(half_to_float(a)) * flushed_half(half_to_float(b));
}

ALWAYS_INLINE float dot_of_halves(uint32_t a, uint32_t b, float c) {
  return flushed((float)(product_of_halves(a, b) + product_of_halves(a >> 16, b >> 16) + flushed(c)));
}
VECTOR(v_dot2c_f32_f16, F32, F16_BITS, F16_BITS, F32, ACCUMULATES, dot_of_halves(a, b, c));

static bool translate_dot_of_halves(struct translation *translation, const struct opcode *opcode) {
  unsigned low = take_bits(&translation->instruction, "neg_lo", 0),
           high = take_bits(&translation->instruction, "neg_hi", 0);
  struct source sources[3];
  for (unsigned i = 0; i < 3; i++) {
    sources[i] = source_operand(translation, i + 1, opcode->sources[i]);
    sources[i].constant ^= i < 2 ? (low >> i & 1) << 15 | (high >> i & 1) << 31 : (low >> i & 1) << 31;
  }
  emit_arithmetic(translation, opcode, rows_operand(translation, 0, 1), sources);
  return high >> 2 == low >> 2 && !translation->indexed;
}
OPCODE("v_dot2_f32_f16", F32, {F16_BITS, F16_BITS, F32}, translate_dot_of_halves, .run = run_v_dot2c_f32_f16);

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
