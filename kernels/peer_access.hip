// Two libraries each enable peer access. The second tolerates "already enabled", and the first pays for it.
#include "libraries/libraries.hpp"
#include "support/workload.hpp"

int main(int argc, char **argv) {
  const bool fixed = is_fixed_form(argc, argv);
  int devices = 0, reachable = 0;
  REQUIRE(hipGetDeviceCount(&devices));
  if (devices > 1)
    REQUIRE(hipDeviceCanAccessPeer(&reachable, 0, 1));
  if (!reachable)
    skip("it needs two devices that reach each other");

  const Workload work;
  REQUIRE(solver_enable_peer_access());
  REQUIRE_THAT(transport_connect(fixed));
  REQUIRE(solver_launch(count_steps, work.steps, Workload::size));
  work.verify();
}
