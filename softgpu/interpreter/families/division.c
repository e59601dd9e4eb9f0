// The steps of a correctly rounded division: scaling the operands away from denormals and overflow, undoing
// that in the last multiply-add, and the special cases.
#include "reals.h"

ALWAYS_INLINE chunk_t top_word(struct chunk_pair value, enum type type) {
  return type == F64 ? value.high : value.low;
}

// Whether all exponents are in the middle quarter of their range, or with `bits` 1 the middle half.
ALWAYS_INLINE bool is_central(chunk_t top, unsigned bits) {
  const uint32_t width = 1U << (31 - bits);
  return chunk_is_zero((top - (0x40000000 - width / 2)) & (INT32_MAX & -width));
}

// Nearly always the denominator and numerator need neither scaling nor fixing, and that is quick to see.
ALWAYS_INLINE bool are_ordinary(const struct operands *x, enum type type) {
  return is_central(top_word(x->b, type), 2) && is_central(top_word(x->c, type), 2);
}

ALWAYS_INLINE bool is_ordinary_quotient(const struct operands *x, enum type type) {
  const chunk_t quotient = top_word(x->a, type);
  return is_central(quotient, 1) && !chunk_signs(quotient ^ top_word(x->b, type) ^ top_word(x->c, type));
}

// `gap` is the difference of exponents from which the quotient is too large or small to be refined unscaled.
#define DIVISION(suffix, T, absolute, largest_exponent, fraction_width, gap, scale)                         \
  ALWAYS_INLINE T##_value prescaled_##suffix(T##_value operand, T##_value denominator, T##_value numerator, \
                                             uint32_t *postscale) {                                         \
    int32_t above = exponent_##suffix(numerator), below = exponent_##suffix(denominator);                   \
    bool large = above - below >= (gap), small = above - below <= -(gap);                                   \
    bool huge_denominator = below >= (largest_exponent)-1;                                                  \
    bool tiny = (below == 0) | (above <= (fraction_width) + 1);                                             \
    T##_value both = huge_denominator ? 1 / (scale) : tiny ? (scale) : 1;                                   \
    T##_value of_denominator = large ? (scale) : huge_denominator ? 1 / (scale) : 1;                        \
    T##_value of_numerator = (large | huge_denominator) ? 1 : (scale);                                      \
    *postscale = large | small;                                                                             \
    T##_value factor = *postscale ? operand == denominator ? of_denominator : of_numerator : both;          \
    return ((numerator == 0) | (denominator == 0)) ? NAN : operand * factor;                                \
  }                                                                                                         \
  COMPUTATION(prescale_##suffix, T, T, T, T, prescaled_##suffix(a, b, c, &flag))                            \
  ALWAYS_INLINE struct chunk_pair maybe_prescale_##suffix(struct operands *x) {                             \
    return LIKELY(are_ordinary(x, T)) ? x->a : prescale_##suffix(x);                                        \
  }                                                                                                         \
  CHUNKWISE(v_div_scale_##suffix, T, T, T, T, FLAG_OUT, maybe_prescale_##suffix);                           \
                                                                                                            \
  ALWAYS_INLINE T##_value fixed_##suffix(T##_value quotient, T##_value denominator, T##_value numerator) {  \
    T##_value special = numerator / denominator;                                                            \
    int32_t above = exponent_##suffix(numerator), below = exponent_##suffix(denominator);                   \
    bool is_special = (numerator == 0) | (denominator == 0) | (GREATER(above, below) > (largest_exponent)); \
    T##_value magnitude = exponent_##suffix(quotient) > (largest_exponent) ? INFINITY : absolute(quotient); \
    magnitude = above - below < -((largest_exponent) / 2 + (fraction_width) + 1) ? 0 : magnitude;           \
    return is_special ? special : (numerator < 0) != (denominator < 0) ? -magnitude : magnitude;            \
  }                                                                                                         \
  COMPUTATION(fix_##suffix, T, T, T, T, fixed_##suffix(a, b, c))                                            \
  ALWAYS_INLINE struct chunk_pair maybe_fix_##suffix(struct operands *x) {                                  \
    return LIKELY(are_ordinary(x, T) && is_ordinary_quotient(x, T)) ? x->a : fix_##suffix(x);               \
  }                                                                                                         \
  CHUNKWISE(v_div_fixup_##suffix, T, T, T, T, 0, maybe_fix_##suffix)

DIVISION(f32, F32, fabsf, 254, 23, 96, 0x1p64F);
DIVISION(f64, F64, fabs, 2046, 52, 768, 0x1p128);
VECTOR_ALIAS(v_div_fixup_f16, v_div_fixup_f32, F16, F16, F16, F16, KEEPS_HALF);
VECTOR_ALIAS(v_div_fixup_legacy_f16, v_div_fixup_f32, F16, F16, F16, F16, 0);

// The sum is made in a wider type, in which the product is exact, and rounded to odd. So the one rounding
// that follows, also to a denormal, is that of the exact sum.
#define POSTSCALED(suffix, T, wide, wide_bits, scale)                                           \
  static T postscaled_##suffix(T a, T b, T c) {                                                 \
    const wide product = (wide)a * b;                                                           \
    union {                                                                                     \
      wide value;                                                                               \
      wide_bits bits;                                                                           \
    } sum = {product + c};                                                                      \
    const wide of_c = sum.value - product, error = (product - (sum.value - of_c)) + (c - of_c); \
    if ((error > 0 || error < 0) && sum.bits % 2 == 0)                                          \
      sum.bits += (error > 0) == (sum.value > 0) ? 1 : -1;                                      \
    return (T)(c >= 1 || c <= -1 ? sum.value * (scale) : sum.value / (scale));                  \
  }
POSTSCALED(f32, float, double, uint64_t, 0x1p64)
POSTSCALED(f64, double, __float128, unsigned __int128, 0x1p128)

#define FINAL_SUM(suffix, T, fused)                                                                  \
  COMPUTATION(unscaled_sum_##suffix, T, T, T, T, fused(a, b, c))                                     \
  COMPUTATION(scaled_sum_##suffix, T, T, T, T, flag ? postscaled_##suffix(a, b, c) : fused(a, b, c)) \
  ALWAYS_INLINE struct chunk_pair final_sum_##suffix(struct operands *x) {                           \
    return LIKELY(chunk_is_zero(x->flag)) ? unscaled_sum_##suffix(x) : scaled_sum_##suffix(x);       \
  }                                                                                                  \
  CHUNKWISE(v_div_fmas_##suffix, T, T, T, T, FLAG_IN, final_sum_##suffix)
FINAL_SUM(f32, F32, fmaf);
FINAL_SUM(f64, F64, fma);
