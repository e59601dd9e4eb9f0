// Relies on hipMalloc to refuse more than the device has. Where it is granted, the program does not skip.
// On the software GPU, SOFTHSA_OVERCOMMIT=1 makes the runtime grant it.
#include "support/workload.hpp"

#include <cstdio>

int main(int argc, char **argv) {
  const bool fixed = is_fixed_form(argc, argv);
  const Workload work;
  work.launch();
  REQUIRE(hipGetLastError());
  work.verify();

  size_t available = 0, total = 0;
  REQUIRE(hipMemGetInfo(&available, &total));
  const size_t wanted = 2 * total;
  if (fixed && wanted > available) {
    std::puts("too large: not tried");
    return 0;
  }

  void *large = nullptr;
  if (hipMalloc(&large, wanted) == hipErrorOutOfMemory) { // origin
    (void)hipGetLastError();
    std::puts("too large: refused");
    return 0;
  }
  std::puts("too large: granted");
  REQUIRE(hipFree(large));
}
