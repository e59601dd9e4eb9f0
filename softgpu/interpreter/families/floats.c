// Vector arithmetic on floating-point numbers. Halves are widened to floats and use their handlers.
#include "reals.h"

// A float that rounds to the same half as the exact value does: any bits cut off stay as its lowest one.
ALWAYS_INLINE float rounded_to_odd(double value) {
  const uint64_t cut = (1U << 29) - 1, bits = double_bits(value);
  return (float)as_double((bits | ((bits & cut) + cut)) & ~cut);
}

COMMON_BINARY(v_add_f32, F32, a + b);
BINARY(v_add_f64, F64, a + b);
BINARY(v_add_f16, F16, rounded_to_odd((double)a + b));
BINARY(v_sub_f32, F32, a - b);
BINARY(v_sub_f16, F16, rounded_to_odd((double)a - b));
VECTOR_ALIAS(v_subrev_f32, v_sub_f32, F32, F32, F32, NONE, SWAPPED);
VECTOR_ALIAS(v_subrev_f16, v_sub_f16, F16, F16, F16, NONE, SWAPPED);
COMMON_BINARY(v_mul_f32, F32, (a * b));
BINARY(v_mul_f64, F64, (a * b));
VECTOR_ALIAS(v_mul_f16, v_mul_f32, F16, F16, F16, NONE, 0);

COMMON_TERNARY(v_fma_f32, F32, fmaf(a, b, c));
TERNARY(v_fma_f64, F64, fma(a, b, c));
VECTOR(v_fma_f16, F16, F16, F16, F16, KEEPS_HALF, rounded_to_odd((double)a *b + c));
OPCODE("v_fmac_f32", F32, {F32, F32, F32}, translate_vector, run_v_fma_f32, run_v_fma_f32_forms,
       .traits = ACCUMULATES);
VECTOR_ALIAS(v_fmac_f64, v_fma_f64, F64, F64, F64, F64, ACCUMULATES);
VECTOR_ALIAS(v_fmac_f16, v_fma_f16, F16, F16, F16, F16, ACCUMULATES);
VECTOR_ALIAS(v_fmamk_f32, v_fma_f32, F32, F32, F32, F32, 0);
VECTOR_ALIAS(v_fmaak_f32, v_fma_f32, F32, F32, F32, F32, 0);
VECTOR_ALIAS(v_fmamk_f16, v_fma_f16, F16, F16, F16, F16, 0);
VECTOR_ALIAS(v_fmaak_f16, v_fma_f16, F16, F16, F16, F16, 0);
VECTOR_ALIAS(v_fma_legacy_f16, v_fma_f16, F16, F16, F16, F16, 0);

static float unfused_half(float a, float b, float c) {
  float product = half_to_float(float_to_half(flushed_half(a) * flushed_half(b), TO_NEAREST));
  return flushed_half(flushed_half(product) + flushed_half(c));
}

ALWAYS_INLINE float legacy_product(float a, float b) {
  return ((a == 0) | (b == 0)) ? 0 : a * b;
}

TERNARY(v_mad_f32, F32, flushed(flushed(flushed(a) * flushed(b)) + flushed(c)));
VECTOR_ALIAS(v_madmk_f32, v_mad_f32, F32, F32, F32, F32, 0);
VECTOR_ALIAS(v_madak_f32, v_mad_f32, F32, F32, F32, F32, 0);
VECTOR_ALIAS(v_mac_f32, v_mad_f32, F32, F32, F32, F32, ACCUMULATES);
VECTOR(v_mad_f16, F16, F16, F16, F16, KEEPS_HALF, unfused_half(a, b, c));
VECTOR_ALIAS(v_madmk_f16, v_mad_f16, F16, F16, F16, F16, KEEPS_HALF);
VECTOR_ALIAS(v_madak_f16, v_mad_f16, F16, F16, F16, F16, KEEPS_HALF);
VECTOR_ALIAS(v_mac_f16, v_mad_f16, F16, F16, F16, F16, KEEPS_HALF | ACCUMULATES);
VECTOR_ALIAS(v_mad_legacy_f16, v_mad_f16, F16, F16, F16, F16, 0);
BINARY(v_mul_legacy_f32, F32, legacy_product(a, b));
TERNARY(v_fma_legacy_f32, F32, ((a == 0) | (b == 0)) ? c : fmaf(a, b, c));
VECTOR_ALIAS(v_fmac_legacy_f32, v_fma_legacy_f32, F32, F32, F32, F32, ACCUMULATES);
TERNARY(v_mad_legacy_f32, F32, flushed(flushed(legacy_product(flushed(a), flushed(b))) + flushed(c)));

// A number beats a quiet NaN, and -0 is below +0. In IEEE mode a signalling NaN beats everything.
#define ORDER(T, bits, from_bits, quiet_bit)                                                        \
  ALWAYS_INLINE T##_value chosen_##T(T##_value a, T##_value b, T##_value ordinary, uint32_t mode) { \
    T##_value nan = isnan(a) ? a : b, other = isnan(a) ? b : a;                                     \
    bool signals = (mode & MODE_IEEE) && !(bits(nan) >> (quiet_bit)&1);                             \
    return (isunordered(a, b) ? signals ? nan : other : ordinary) * opaque_one;                     \
  }                                                                                                 \
  ALWAYS_INLINE T##_value least_##T(T##_value a, T##_value b, uint32_t mode) {                      \
    return chosen_##T(a, b, a == b ? from_bits(bits(a) | bits(b)) : LESSER(a, b), mode);            \
  }                                                                                                 \
  ALWAYS_INLINE T##_value greatest_##T(T##_value a, T##_value b, uint32_t mode) {                   \
    return chosen_##T(a, b, a == b ? from_bits(bits(a) & bits(b)) : GREATER(a, b), mode);           \
  }
ORDER(F32, float_bits, as_float, 22)
ORDER(F64, double_bits, as_double, 51)

static float median(float a, float b, float c, uint32_t mode) {
  if (isnan(a) || isnan(b) || isnan(c))
    return least_F32(least_F32(a, b, mode), c, mode);
  return greatest_F32(least_F32(a, b, mode), least_F32(greatest_F32(a, b, mode), c, mode), mode);
}

#define WITH_HALF(name, B, C, flags, expression)     \
  VECTOR(name##_f32, F32, F32, B, C, 0, expression); \
  VECTOR_ALIAS(name##_f16, name##_f32, F16, F16, (B) == F32 ? F16 : NONE, (C) == F32 ? F16 : NONE, flags)

WITH_HALF(v_min, F32, NONE, 0, least_F32(a, b, mode));
WITH_HALF(v_max, F32, NONE, 0, greatest_F32(a, b, mode));
WITH_HALF(v_min3, F32, F32, KEEPS_HALF, least_F32(least_F32(a, b, mode), c, mode));
WITH_HALF(v_max3, F32, F32, KEEPS_HALF, greatest_F32(greatest_F32(a, b, mode), c, mode));
WITH_HALF(v_med3, F32, F32, KEEPS_HALF, median(a, b, c, mode));
WITH_HALF(v_maxmin, F32, F32, 0, least_F32(greatest_F32(a, b, mode), c, mode));
WITH_HALF(v_minmax, F32, F32, 0, greatest_F32(least_F32(a, b, mode), c, mode));
BINARY(v_min_f64, F64, least_F64(a, b, mode));
BINARY(v_max_f64, F64, greatest_F64(a, b, mode));

#define ROUNDING(name, function)                  \
  WITH_HALF(name, NONE, NONE, 0, function##f(a)); \
  UNARY(name##_f64, F64, F64, function(a))
ROUNDING(v_trunc, trunc);
ROUNDING(v_floor, floor);
ROUNDING(v_ceil, ceil);
ROUNDING(v_rndne, roundeven);

// The fraction of a tiny negative number must not round up to 1.
#define BELOW(limit, value) ((value) > (limit) ? (limit) : (value))
UNARY(v_fract_f16, F16, F16, BELOW(0x1.ffcp-1F, a - floorf(a)));
UNARY(v_fract_f32, F32, F32, BELOW(0x1.fffffep-1F, a - floorf(a)));
UNARY(v_fract_f64, F64, F64, BELOW(0x1.fffffffffffffp-1, a - floor(a)));

VECTOR(v_ldexp_f16, F16, F16, I16, NONE, 0, (float)(a *power_of_two(CLAMPED(b, -64, 64))));
VECTOR(v_ldexp_f32, F32, F32, I32, NONE, 0, (float)(a *power_of_two(CLAMPED(b, -512, 512))));

// In three factors. Those before the last keep clear of denormals, unless the result is zero anyway.
ALWAYS_INLINE double scaled(double value, int32_t exponent) {
  int32_t first = exponent > 1023 ? 1023 : exponent < -1022 ? -969 : 0, rest = exponent - first;
  int32_t second = rest > 1023 ? 1023 : rest < -1022 ? -969 : 0;
  return value * power_of_two(first) * power_of_two(second) *
         power_of_two(CLAMPED(rest - second, -1022, 1023));
}
COMPUTATION(scale_near, F64, F64, I32, NONE, (a * power_of_two(b)))
COMPUTATION(scale_far, F64, F64, I32, NONE, scaled(a, b))

ALWAYS_INLINE struct chunk_pair scale_double(struct operands *x) {
  return LIKELY(chunk_is_zero((chunk_t)(x->b.low + 1022 > 2045))) ? scale_near(x) : scale_far(x);
}
CHUNKWISE(v_ldexp_f64, F64, F64, I32, NONE, 0, scale_double);

// Denormals are first made normal, by 2^64. Zeros, infinities and NaNs stay as they are, with exponent 0.
#define FREXP(suffix, T, bits, from_bits, bias)                                                        \
  ALWAYS_INLINE int32_t power_##suffix(T##_value a) {                                                  \
    int32_t power = exponent_##suffix(a) ? exponent_##suffix(a) : exponent_##suffix(a * 0x1p64F) - 64; \
    return ((a == 0) | (exponent_##suffix(a) == 2 * (bias) + 1)) ? 0 : power - (bias) + 1;             \
  }                                                                                                    \
  ALWAYS_INLINE T##_value mantissa_##suffix(T##_value a) {                                             \
    T##_value normal = exponent_##suffix(a) ? a : a * 0x1p64F;                                         \
    T##_value mantissa = from_bits((bits(normal) & ~bits(INFINITY)) | bits(0.5F));                     \
    return ((a == 0) | (exponent_##suffix(a) == 2 * (bias) + 1)) ? a * opaque_one : mantissa;          \
  }                                                                                                    \
  UNARY(v_frexp_exp_i32_##suffix, I32, T, power_##suffix(a));                                          \
  UNARY(v_frexp_mant_##suffix, T, T, mantissa_##suffix(a))
FREXP(f32, F32, float_bits, as_float, 127);
FREXP(f64, F64, double_bits, as_double, 1023);
UNARY(v_frexp_exp_i16_f16, I16, F16, power_f32(a));
VECTOR_ALIAS(v_frexp_mant_f16, v_frexp_mant_f32, F16, F16, NONE, NONE, 0);

// The output modifiers. The hardware does not scale in IEEE mode, or where results may be denormal.
#define SCALES(wide) (!(mode & (MODE_IEEE | 2 << (MODE_DENORMAL_SHIFT + (wide)*MODE_WIDE_SHIFT))))
VECTOR(scale_f16, F32, F32, F32, NONE, 0, SCALES(1) ? a *b : a);
VECTOR(scale_f32, F32, F32, F32, NONE, 0, SCALES(0) ? a *b : a);
VECTOR(scale_f64, F64, F64, F32, NONE, 0, SCALES(1) ? a *b : a);

#define WITHIN_UNIT (a > 1 ? 1 : a > 0 || (isnan(a) && !(mode & MODE_DX10_CLAMP)) ? a : 0)
UNARY(clamp_f32, F32, F32, WITHIN_UNIT);
UNARY(clamp_f64, F64, F64, WITHIN_UNIT);
