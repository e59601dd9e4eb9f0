// A kernel writes to a buffer that was freed. The error shows in a later, innocent call.
#include "support/workload.hpp"

__global__ void scatter(unsigned *buckets, unsigned size) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  buckets[index * 7 % size] = index; // access
}

int main(int argc, char **argv) {
  constexpr unsigned size = 1024;
  unsigned *buckets = nullptr;
  REQUIRE(hipMalloc(&buckets, size * sizeof *buckets));
  if (!is_fixed_form(argc, argv))
    REQUIRE(hipFree(buckets));
  scatter<<<4, 256>>>(buckets, size); // origin
  REQUIRE(hipGetLastError());
  REQUIRE(hipDeviceSynchronize());
}
