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
