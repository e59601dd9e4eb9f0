// Skips a size that does not fit on the device, and goes on to one that does. From HIP 7.0 on, the second
// size's launch check gets the first one's out-of-memory error.
#include <hip/hip_runtime.h>
#include <hiperr/check.h>

#include <cstdio>

__global__ void saxpy(float a, const float *x, float *y, size_t size) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size)
    y[i] += a * x[i];
}

static bool allocate(float **data, size_t bytes) {
#if FIXED
  return !HIPERR_OUT_OF_MEMORY(hipMalloc(data, bytes));
#else
  return hipMalloc(data, bytes) == hipSuccess;
#endif
}

static bool test(size_t size) {
  float *data = nullptr;
  if (!allocate(&data, 2 * size * sizeof *data)) {
    std::printf("%zu elements: skipped, too little memory\n", size);
    return true;
  }
  saxpy<<<(size + 255) / 256, 256>>>(2, data, data + size, size);
  const hipError_t launched = hipGetLastError();
  std::printf("%zu elements: %s\n", size, hipGetErrorName(launched));
  HIPERR_CHECK(hipFree(data));
  return launched == hipSuccess;
}

int main() {
  return test(size_t{1} << 41) && test(1000) ? 0 : 1;
}
