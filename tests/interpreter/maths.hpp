// The functions that maths.hip tries, and their kernel, for hipcc and for hipRTC.
#pragma once

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>

#include <cmath>
#endif

// A name, the error allowed, and the expression of x and y.
// clang-format off
#define FUNCTIONS(X) \
  X(divide, 0, x / y) \
  X(fma, 0, fma(x, y, x)) \
  X(fmod, 0, fmod(x, y)) \
  X(remainder, 0, remainder(x, y)) \
  X(round, 0, round(x)) \
  X(logb, 0, logb(x)) \
  X(ldexp, 0, ldexp(x, int(fmod(fmin(fabs(y), T(1e6)), T(600))) - 300)) \
  X(sqrt, 3, sqrt(x)) \
  X(cbrt, 2, cbrt(x)) \
  X(hypot, 4, hypot(x, y)) \
  X(exp, 3, exp(x)) \
  X(exp2, 3, exp2(x)) \
  X(expm1, 3, expm1(x)) \
  X(pow, 16, pow(x, y)) \
  X(log, 3, log(x)) \
  X(log2, 3, log2(x)) \
  X(log10, 3, log10(x)) \
  X(log1p, 2, log1p(x)) \
  X(sin, 4, sin(x)) \
  X(cos, 4, cos(x)) \
  X(tan, 5, tan(x)) \
  X(asin, 4, asin(x)) \
  X(acos, 4, acos(x)) \
  X(atan, 5, atan(x)) \
  X(atan2, 6, atan2(x, y)) \
  X(sinh, 4, sinh(x)) \
  X(cosh, 4, cosh(x)) \
  X(tanh, 5, tanh(x)) \
  X(asinh, 4, asinh(x)) \
  X(erf, 16, erf(x)) \
  X(erfc, 16, erfc(x))
// clang-format on

#define AS_ENUMERATOR(name, bound, expression) f_##name,
#define AS_CASE(name, bound, expression) \
  case f_##name: return expression;

enum Function { FUNCTIONS(AS_ENUMERATOR) };

template <class T> __host__ __device__ T evaluate(Function function, T x, T y) {
#ifndef __HIPCC_RTC__
  using namespace std;
#endif
  switch (function) { FUNCTIONS(AS_CASE) }
  return 0;
}

template <class T> __global__ void evaluate_all(Function function, const T *x, const T *y, T *results) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  results[i] = evaluate(function, x[i], y[i]);
}
