// A tolerated allocation's error is never cleared. A refused launch replaces it, so the check sees no harm.
#include "support/workload.hpp"

int main(int argc, char **argv) {
  const bool fixed = is_fixed_form(argc, argv);
  const Workload work;

  void *large = nullptr;
  REQUIRE_THAT(hipMalloc(&large, oversized) == hipErrorOutOfMemory); // origin
  if (fixed)
    (void)hipGetLastError();

  count_steps<<<1, Workload::oversized_block>>>(work.steps, Workload::size);
  const hipError_t refused = hipGetLastError();
  REQUIRE_THAT(refused != hipSuccess && refused != hipErrorOutOfMemory);

  work.launch();
  REQUIRE(hipGetLastError());
  work.verify();
}
