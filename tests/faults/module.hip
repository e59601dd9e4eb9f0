// A kernel for those who load their code themselves: modules, graphs from Python, and a library for another
// card.
#include <hip/hip_runtime.h>

extern "C" __global__ void scatter(int *numbers, long stride) {
  numbers[threadIdx.x * stride] = 1; // scatter
}

extern "C" int launch_scatter(int *numbers, long stride, hipStream_t stream) {
  scatter<<<1, 64, 0, stream>>>(numbers, stride); // launch
  return hipGetLastError();
}
