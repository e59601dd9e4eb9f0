// The out-of-memory and which-error-wins cases written with hiperr/check.h, which leaves nothing to fix.
#include "support/workload.hpp"

#include <hiperr/check.h>

int main(int argc, char **argv) {
  (void)is_fixed_form(argc, argv);
  const Workload first, second;
  void *large = nullptr;

  if (!HIPERR_OUT_OF_MEMORY(hipMalloc(&large, oversized)))
    HIPERR_CHECK(hipFree(large));
  HIPERR_CHECK_LAUNCH(count_steps<<<Workload::grid, Workload::block>>>(first.steps, Workload::size));
  HIPERR_CHECK_LAUNCH_SYNC(count_steps<<<Workload::grid, Workload::block>>>(second.steps, Workload::size));
  first.verify();
  second.verify();

  REQUIRE_THAT(HIPERR_OUT_OF_MEMORY(hipMalloc(&large, oversized)));
  count_steps<<<1, Workload::oversized_block>>>(first.steps, Workload::size);
  const hipError_t refused = hipGetLastError();
  REQUIRE_THAT(refused != hipSuccess && refused != hipErrorOutOfMemory);
}
