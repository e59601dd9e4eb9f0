// The operations of the generated programs. Each has one defined result, which the host and the device must
// share.
#pragma once

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#include <cstdint>
#include <limits>
#include <type_traits>

using u8 = uint8_t;
using i8 = int8_t;
using u16 = uint16_t;
using i16 = int16_t;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;
using f16 = _Float16;
using f32 = float;
using f64 = double;
using u16x2 = u16 __attribute__((ext_vector_type(2)));
using i16x2 = i16 __attribute__((ext_vector_type(2)));
using f16x2 = f16 __attribute__((ext_vector_type(2)));
using f32x2 = f32 __attribute__((ext_vector_type(2)));

#define OPERATION template <class T> __host__ __device__ inline

template <class T> constexpr unsigned bits = 8 * sizeof(T);
template <class T> constexpr bool is_real = std::is_same_v<T, f16> || std::is_floating_point_v<T>;
template <class T> using Unsigned = std::make_unsigned_t<T>;
// Arithmetic in this type wraps.
template <class T> using Wrapping = std::conditional_t<sizeof(T) == 8, u64, u32>;

OPERATION Wrapping<T> widened(T a) {
  return static_cast<Unsigned<T>>(a);
}
OPERATION T add(T a, T b) {
  return widened(a) + widened(b);
}
OPERATION T subtract(T a, T b) {
  return widened(a) - widened(b);
}
OPERATION T multiply(T a, T b) {
  return widened(a) * widened(b);
}
OPERATION T multiply24(T a, T b) {
  return std::is_signed_v<T> ? i64(i32(u32(a) << 8) >> 8) * (i32(u32(b) << 8) >> 8)
                             : u64(a & 0xffffff) * (b & 0xffffff);
}
OPERATION T high_product(T a, T b) {
  using Wide = std::conditional_t<sizeof(T) == 8, unsigned __int128, u64>;
  return Wide(a) * Wide(b) >> bits<T>;
}
OPERATION T divide(T a, T b) {
  return b == 0 || b == T(-1) ? a : a / b;
}
OPERATION T modulo(T a, T b) {
  return b == 0 || b == T(-1) ? a : a % b;
}
OPERATION T shift_left(T a, T b) {
  return widened(a) << widened(b) % bits<T>;
}
OPERATION T shift_right(T a, T b) {
  return a >> widened(b) % bits<T>;
}
OPERATION T rotate(T a, T b) {
  return widened(a) >> widened(b) % bits<T> | widened(a) << -widened(b) % bits<T>;
}
OPERATION T field(T a, T b, T c) {
  return shift_right(a, b) & subtract(shift_left(T(1), c), T(1));
}
OPERATION T least(T a, T b) {
  return a < b ? a : b;
}
OPERATION T greatest(T a, T b) {
  return a > b ? a : b;
}
OPERATION T ones(T a) {
  return __builtin_popcountll(widened(a));
}
OPERATION T leading_zeros(T a) {
  return a ? __builtin_clzll(widened(a)) : -1;
}
OPERATION T trailing_zeros(T a) {
  return a ? __builtin_ctzll(widened(a)) : -1;
}
OPERATION T reverse(T a) {
  return __builtin_bitreverse64(widened(a)) >> (64 - bits<T>);
}
OPERATION T swap_bytes(T a) {
  return __builtin_bswap64(widened(a)) >> (64 - bits<T>);
}
OPERATION T saturated_sum(T a, T b) {
  T sum;
  return !__builtin_add_overflow(a, b, &sum) ? sum
         : b > 0                             ? std::numeric_limits<T>::max()
                                             : std::numeric_limits<T>::min();
}
OPERATION T saturated_difference(T a, T b) {
  T rest;
  return !__builtin_sub_overflow(a, b, &rest) ? rest
         : b > 0                              ? std::numeric_limits<T>::min()
                                              : std::numeric_limits<T>::max();
}
OPERATION T pair_least(T a, T b) {
  return __builtin_elementwise_min(a, b);
}
OPERATION T pair_greatest(T a, T b) {
  return __builtin_elementwise_max(a, b);
}

#define BY_WIDTH(function, ...) \
  (sizeof(T) == 8 ? T(__builtin_##function(__VA_ARGS__)) : T(__builtin_##function##f(__VA_ARGS__)))
OPERATION T fused(T a, T b, T c) {
  return BY_WIDTH(fma, a, b, c);
}
OPERATION T magnitude(T a) {
  return BY_WIDTH(fabs, a);
}
OPERATION T rounded_down(T a) {
  return BY_WIDTH(floor, a);
}
OPERATION T rounded_up(T a) {
  return BY_WIDTH(ceil, a);
}
OPERATION T truncated(T a) {
  return BY_WIDTH(trunc, a);
}
OPERATION T nearest(T a) {
  return BY_WIDTH(rint, a);
}
OPERATION T scaled(T a, T b) {
  return a * T(1 << int(b) % 12);
}
// The sign of a NaN, which zero is the smaller, and the last bits of wider roots are not defined.
OPERATION T with_sign(T a, T b) {
  return b != b ? a : BY_WIDTH(copysign, a, b);
}
OPERATION T smaller(T a, T b) {
  return BY_WIDTH(fmin, a, b) + T(0);
}
OPERATION T larger(T a, T b) {
  return BY_WIDTH(fmax, a, b) + T(0);
}
OPERATION T root(T a) {
  return sizeof(T) == 2 ? T(__builtin_sqrtf(a)) : a;
}

template <class To, class From> __host__ __device__ inline To convert(From a) {
  if constexpr (is_real<From> && !is_real<To>)
    return f64(a) > f64(std::numeric_limits<To>::min()) && f64(a) < f64(std::numeric_limits<To>::max())
               ? To(a)
               : To(1);
  else if constexpr (std::is_same_v<To, f16>)
    return To(f32(a));
  else
    return To(a);
}

template <class T> __host__ __device__ __attribute__((noinline)) T called(T a, T b, bool first) {
  return first ? a : b;
}

// Half of all reals are ordinary numbers, and the others any bits at all, but for signalling NaNs.
OPERATION T input(u64 random) {
  if constexpr (std::is_integral_v<T>) {
    return T(random);
  } else if constexpr (is_real<T>) {
    T any;
    __builtin_memcpy(&any, &random, sizeof any);
    return random & 1 || any != any ? T(f32(i16(random >> 1)) / 64) : any;
  } else {
    using Element = std::decay_t<decltype(T{}.x + T{}.x)>;
    using Input =
        std::conditional_t<std::is_integral_v<Element>, u16, std::conditional_t<sizeof(T) == 8, f32, f16>>;
    T pair;
    pair.x = input<Input>(random);
    pair.y = input<Input>(random >> 32);
    return pair;
  }
}

OPERATION u64 output(T value) {
  if constexpr (std::is_integral_v<T> || is_real<T>) {
    u64 result = 0;
    __builtin_memcpy(&result, &value, sizeof value);
    return value != value ? 1 : result;
  } else {
    return output(value[0]) << 32 ^ output(value[1]);
  }
}
