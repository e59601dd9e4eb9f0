// Reciprocals, roots, logarithms, powers and sines. The hardware approximates these to about one unit in the
// last place, in ways that are not published; here they are computed more exactly and rounded.
#include "reals.h"

// The series are written out so that the compiler can vectorize them. Each is good to about 2^-36.
ALWAYS_INLINE double power_series(double x, const double *coefficients, int count) {
  double sum = coefficients[count - 1];
  _Pragma("GCC unroll 16") for (int i = count - 2; i >= 0; i--) sum = sum * x + coefficients[i];
  return sum;
}

ALWAYS_INLINE float exponential(float x) {
  static const double terms[] = {1,        1,        1. / 2,    1. / 6,     1. / 24,
                                 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880};
  float bounded = x > -200 ? LESSER(x, 200) : -200, whole = floorf(bounded + 0.5F);
  double power =
      power_series((bounded - whole) * M_LN2, terms, COUNT_OF(terms)) * power_of_two((int32_t)whole);
  return isnan(x) ? x + x : (float)power;
}

ALWAYS_INLINE float logarithm(float x) {
  static const double terms[] = {2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13};
  int32_t whole = (int32_t)(float_bits(x) - float_bits((float)M_SQRT1_2)) >> 23;
  double mantissa = as_float(float_bits(x) - ((uint32_t)whole << 23)),
         ratio = (mantissa - 1) / (mantissa + 1);
  float ordinary = (float)(whole + ratio * power_series(ratio * ratio, terms, COUNT_OF(terms)) * M_LOG2E);
  return x == 0 ? -INFINITY : x < 0 ? NAN : x < INFINITY ? ordinary : x + x;
}

// Of an angle from -1/4 to 1/4 of a turn.
ALWAYS_INLINE float sine_near_zero(double turns) {
  static const double terms[] = {1,           -1. / 6,        1. / 120,        -1. / 5040,
                                 1. / 362880, -1. / 39916800, 1. / 6227020800, -1. / 1307674368000};
  double x = turns * 2 * M_PI;
  return (float)(x * power_series(x * x, terms, COUNT_OF(terms)));
}

ALWAYS_INLINE float sine(float turns) {
  float part = turns == 0 ? turns : turns - roundevenf(turns);
  return sine_near_zero(fabsf(part) > 0.25F ? copysignf(0.5F, part) - part : part);
}

ALWAYS_INLINE float cosine(float turns) {
  return sine_near_zero(0.25 - fabsf(turns - roundevenf(turns)));
}

#define FUNCTION(name, expression)         \
  UNARY(name##_f32, F32, F32, expression); \
  VECTOR_ALIAS(name##_f16, name##_f32, F16, F16, NONE, NONE, 0)

FUNCTION(v_rcp, flushed(1 / flushed(a)));
FUNCTION(v_sqrt, sqrtf(flushed(a)));
FUNCTION(v_rsq, (float)(1 / sqrt((double)flushed(a))));
FUNCTION(v_exp, flushed(exponential(a)));
FUNCTION(v_log, logarithm(flushed(a)));
FUNCTION(v_sin, sine(a));
FUNCTION(v_cos, cosine(a));
VECTOR_ALIAS(v_rcp_iflag_f32, v_rcp_f32, F32, F32, NONE, NONE, 0);
VECTOR_ALIAS(v_exp_legacy_f32, v_exp_f32, F32, F32, NONE, NONE, 0);
VECTOR_ALIAS(v_log_legacy_f32, v_log_f32, F32, F32, NONE, NONE, 0);
UNARY(v_rcp_f64, F64, F64, 1 / a);
UNARY(v_sqrt_f64, F64, F64, sqrt(a));
UNARY(v_rsq_f64, F64, F64, 1 / sqrt(a));

// 53 bits of 2/pi, from the place that matters when an angle this large is reduced.
static double two_over_pi_segment(double angle, uint32_t segment) {
  static const uint64_t fraction[] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
      0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
      0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000, 0};
  int exponent = exponent_f64(angle), shift = (int)(segment % 32) * 53 + GREATER(exponent - 1077, 0);
  if ((size_t)shift / 64 + 1 >= COUNT_OF(fraction))
    return 0;
  uint64_t bits = fraction[shift / 64] << shift % 64 | fraction[shift / 64 + 1] >> 1 >> (63 - shift % 64);
  return ldexp((double)(bits >> 11), (exponent >= 1968 ? 128 : 0) - 53 - shift);
}
VECTOR(v_trig_preop_f64, F64, F64, U32, NONE, 0, two_over_pi_segment(a, b));
