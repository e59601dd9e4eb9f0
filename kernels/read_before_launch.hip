// hipDeviceSynchronize drains the stored error only before HIP 7.0. A library that is loaded next reads it.
#include "support/workload.hpp"

#include <dlfcn.h>

int main(int argc, char **argv) {
  const bool fixed = is_fixed_form(argc, argv);
  const Workload work;

  void *large = nullptr;
  REQUIRE_THAT(hipMalloc(&large, oversized) == hipErrorOutOfMemory); // origin
  if (fixed)
    (void)hipGetLastError();
  REQUIRE(hipDeviceSynchronize());

  void *library = dlopen("libstartup.so", RTLD_NOW);
  REQUIRE_THAT(library);
  REQUIRE_THAT(*static_cast<bool *>(dlsym(library, "startup_succeeded")));

  work.launch();
  REQUIRE(hipGetLastError());
  work.verify();
}
