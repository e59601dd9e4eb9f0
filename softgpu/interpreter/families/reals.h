// Floating-point details that several families need.
#pragma once

#include "vector.h"

#include <math.h>

// Some instructions know no denormals, whatever the mode.
ALWAYS_INLINE float flushed(float value) {
  return as_float(float_bits(value) & (float_bits(value) & 0x7f800000 ? UINT32_MAX : 1U << 31));
}

ALWAYS_INLINE float flushed_half(float value) {
  return fabsf(value) < 0x1p-14F ? copysignf(0, value) : value;
}

ALWAYS_INLINE int32_t exponent_f32(float value) {
  return (int32_t)(float_bits(value) >> 23 & 0xff);
}

ALWAYS_INLINE int32_t exponent_f64(double value) {
  return (int32_t)((uint32_t)(double_bits(value) >> 32) >> 20 & 0x7ff);
}

// For an exponent from -1022 to 1023.
ALWAYS_INLINE double power_of_two(int32_t exponent) {
  return as_double((uint64_t)(uint32_t)(exponent + 1023) << 52);
}

// CDNA3's floats of one byte have no infinity, and their NaN is where -0 would be.
enum { FP8_FRACTION_WIDTH = 3, BF8_FRACTION_WIDTH = 2, BYTE_FLOAT_NAN = 0x80 };

ALWAYS_INLINE int byte_float_bias(int fraction_width) {
  return 64 >> fraction_width;
}

ALWAYS_INLINE float from_byte_float(uint32_t bits, int fraction_width) {
  const uint32_t exponent = (bits & 0x7f) >> fraction_width;
  const int32_t units = (int32_t)(low_bits(bits, fraction_width) | (exponent ? 1U << fraction_width : 0));
  const float unit =
      as_float((GREATER(exponent, 1) + 127 - byte_float_bias(fraction_width) - fraction_width) << 23);
  return (bits & 0xff) == BYTE_FLOAT_NAN ? NAN
                                         : as_float(float_bits((float)units * unit) | (bits & 0x80) << 24);
}
