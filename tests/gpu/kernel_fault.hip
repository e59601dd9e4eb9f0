// A kernel writes through a null pointer. Prints what each call and check after it gives.
#include "../../kernels/support/workload.hpp"

#include <cstdio>

static void show(const char *step, hipError_t result) {
  std::printf("%s: %s\n", step, result == hipErrorIllegalAddress ? "fault" : hipGetErrorName(result));
}

int main() {
  REQUIRE_THAT(kernels_execute());
  count_steps<<<1, 1>>>(nullptr, 1);
  show("wait", hipDeviceSynchronize());
  show("peek", hipPeekAtLastError());
  show("read", hipGetLastError());

  count_steps<<<1, 1>>>(nullptr, 0);
  show("next launch's check", hipGetLastError());

  void *memory = nullptr;
  show("allocation", hipMalloc(&memory, 64));
  int device = 0;
  (void)hipGetDevice(&device);
  show("read after a call that needs no device", hipGetLastError());
  show("last wait", hipDeviceSynchronize());
}
