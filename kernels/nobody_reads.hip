// A launch is refused and nobody asks: the program ends well, with its second half never computed.
#include "support/workload.hpp"

int main(int argc, char **argv) {
  const bool fixed = is_fixed_form(argc, argv);
  const Workload first, second;
  first.launch();
  first.verify();

  count_steps<<<1, Workload::oversized_block>>>(second.steps, Workload::size); // origin
  if (fixed && hipGetLastError() != hipSuccess) {
    second.launch();
    REQUIRE(hipGetLastError());
    second.verify();
  }
  REQUIRE(hipDeviceSynchronize());
}
