// Conversions and bit arithmetic that several families need.
#pragma once

#include "wave.h"

#define BIT_CAST(name, to, from)      \
  ALWAYS_INLINE to name(from value) { \
    union {                           \
      from given;                     \
      to wanted;                      \
    } both = {value};                 \
    return both.wanted;               \
  }

BIT_CAST(as_float, float, uint32_t)
BIT_CAST(as_double, double, uint64_t)
BIT_CAST(float_bits, uint32_t, float)
BIT_CAST(double_bits, uint64_t, double)

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define CLAMPED(value, low, high) LESSER(GREATER(value, low), high)

// The width is below 32.
ALWAYS_INLINE uint32_t low_bits(uint32_t value, uint32_t width) {
  return value & ~(UINT32_MAX << width);
}

// The width is from 1 to 32.
ALWAYS_INLINE int32_t sign_extended(uint32_t value, uint32_t width) {
  return (int32_t)(value << (32 - width)) >> (32 - width);
}

ALWAYS_INLINE uint32_t reversed_bits(uint32_t value) {
  value = (value >> 1 & 0x55555555) | (value & 0x55555555) << 1;
  value = (value >> 2 & 0x33333333) | (value & 0x33333333) << 2;
  value = (value >> 4 & 0x0f0f0f0f) | (value & 0x0f0f0f0f) << 4;
  return __builtin_bswap32(value);
}

ALWAYS_INLINE float half_to_float(uint32_t bits) {
  uint32_t magnitude = bits & 0x7fff;
  uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
  uint32_t denormal = float_bits((float)(int32_t)magnitude * 0x1p-24F);
  return as_float((bits & 0x8000) << 16 | (magnitude < 0x400 ? denormal : normal));
}

enum rounding { TO_NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO }; // as the MODE register counts them

static inline uint32_t float_to_half(float value, enum rounding rounding) {
  uint32_t sign = float_bits(value) >> 16 & 0x8000, magnitude = float_bits(value) & 0x7fffffff;
  if (magnitude >= 0x7f800000)
    return sign | 0x7c00 | (magnitude > 0x7f800000 ? 0x200 | (magnitude >> 13 & 0x3ff) : 0);
  // The result as a fixed-point number, with 32 bits after the point.
  uint32_t exponent = magnitude >> 23;
  uint64_t exact;
  if (exponent >= 113)
    exact = (uint64_t)(LESSER(magnitude, 0x477fffffU) - (112U << 23)) << 19;
  else if (exponent >= 94)
    exact = (uint64_t)(low_bits(magnitude, 23) | 1 << 23) << (exponent - 94);
  else
    exact = magnitude != 0;
  if (rounding == TO_NEAREST)
    exact += INT32_MAX + (exact >> 32 & 1);
  else if (rounding == (sign ? DOWNWARD : UPWARD))
    exact += UINT32_MAX;
  return sign | (uint32_t)(exact >> 32);
}

// Rounds to the nearest bfloat16, which is the upper half of a float.
ALWAYS_INLINE uint32_t float_to_brain(float value) {
  const uint32_t bits = float_bits(value);
  return ((bits & INT32_MAX) > 0x7f800000 ? bits | 1 << 22 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
