// Before HIP 7.0, "not ready" is stored like a failure, and a check right after a query trips on it.
#include "support/stall.hpp"

int main(int argc, char **argv) {
  const bool fixed = is_fixed_form(argc, argv);
  const Workload work;
  hipEvent_t done = nullptr;
  REQUIRE(hipEventCreate(&done));
  work.launch();
  REQUIRE(hipDeviceSynchronize());

  hipError_t checked = hipSuccess;
  {
    const Stall stall;
    REQUIRE(hipEventRecord(done));
    REQUIRE_THAT(hipEventQuery(done) == hipErrorNotReady); // origin
    if (fixed)
      (void)hipGetLastError();
    checked = hipGetLastError(); // reader
  }

  REQUIRE(hipEventQuery(done));
  work.verify();
  REQUIRE(checked);
}
