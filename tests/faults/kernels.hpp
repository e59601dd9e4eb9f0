// Kernels that hipcc and hipRTC both compile. A comment at the end of a line is its name in the tests.
#pragma once

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

constexpr int size = 1000;

template <typename Number> __device__ inline void put(Number *numbers, long index) {
  numbers[index] = 1; // put
}

template <typename Number> __global__ void fill(Number *numbers, long first) {
  const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index < size)
    put(numbers, first + index); // fill
}

// NOLINTBEGIN(misc-definitions-in-headers): each program includes it once
extern "C" __global__ void shift(int *numbers, unsigned by) {
  __shared__ int table[64];
  table[threadIdx.x + by] = 1; // shift
  __syncthreads();
  numbers[threadIdx.x] = table[threadIdx.x];
}

extern "C" __global__ void rotate(int *numbers, bool waits) {
  __shared__ unsigned table[256];
  table[threadIdx.x] = threadIdx.x + 1; // rotate writes
  if (waits)
    __syncthreads();
  numbers[threadIdx.x] = static_cast<int>(table[(threadIdx.x + 192) % 256]); // rotate reads
}
// NOLINTEND(misc-definitions-in-headers)
