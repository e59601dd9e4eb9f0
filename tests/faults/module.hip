// A kernel for those who load their code themselves: modules, graphs from Python, and a library for another
// card.
#include <hip/hip_runtime.h>

extern "C" __global__ void scatter(int *numbers, long stride) {
  numbers[threadIdx.x * stride] = 1; // scatter
}

extern "C" int launch_scatter(int *numbers) {
  scatter<<<1, 64>>>(numbers, 1); // launch
  return hipGetLastError();
}
