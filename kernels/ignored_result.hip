// A call fails and its result is dropped. Before HIP 7.0 the next launch erases all trace of it.
#include "support/workload.hpp"

int main(int argc, char **argv) {
  const bool fixed = is_fixed_form(argc, argv);
  const Workload work;
  unsigned *optional = nullptr;
  if (!fixed)
    (void)hipMemset(optional, 0, sizeof *optional); // origin

  work.launch();
  REQUIRE(hipGetLastError()); // reader
  work.verify();
}
