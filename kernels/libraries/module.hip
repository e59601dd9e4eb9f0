// A code object of search_by_failing, with one kernel under the name that the build gives it.
#include <hip/hip_runtime.h>

extern "C" __global__ void KERNEL(unsigned *total, unsigned amount) {
  atomicAdd(total, amount);
}
