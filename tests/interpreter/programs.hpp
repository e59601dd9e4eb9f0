// The generated programs and their kernels, for hipcc and for hipRTC.
#pragma once

#include "operations.hpp"

constexpr size_t VALUES = 7, SLOTS = 4, THREADS = 100;

// `memory` is LDS on the device.
template <int number>
__host__ __device__ void program(const u64 *lane, const u64 *common, void *memory, u64 *results);

#define PROGRAM(number)                                                      \
  template <>                                                                \
  __host__ __device__ void program<number>([[maybe_unused]] const u64 *lane, \
                                           [[maybe_unused]] const u64 *common, void *memory, u64 *results)

#define ARRAYS(T)                                                 \
  T own[SLOTS], *shared = static_cast<decltype(&own[0])>(memory); \
  [[maybe_unused]] auto *either = x0 & 2 ? own : shared;          \
  for (size_t i = 0; i < SLOTS; i++)                              \
  own[i] = shared[SLOTS - 1 - i] = shift_right(x0, T(i))

#if __has_include("generated.hpp") // the linter runs before it exists
#include "generated.hpp"
#else
constexpr int program_count = 0;
#endif

template <int number> __global__ void run(const u64 *__restrict__ inputs, u64 *__restrict__ results) {
  __shared__ u64 memory[THREADS][SLOTS];
  program<number>(inputs + threadIdx.x * VALUES, inputs + blockIdx.x * VALUES, memory[threadIdx.x],
                  results + (blockIdx.x * THREADS + threadIdx.x) * VALUES);
}
