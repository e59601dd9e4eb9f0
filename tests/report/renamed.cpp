// At -O2, g++ merges the first and the third test, and names the lambda otherwise.
#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

template <typename> static void check() {
  if (hipDeviceSynchronize() != hipSuccess)
    std::puts("waiting failed");
  if (hipGetLastError() != hipSuccess)
    std::puts("an error is stored");
}

TEST(Suite, ChecksFirst) {
  check<int>();
}

TEST(Suite, Leaves) {
  if (hipSetDevice(99) != hipSuccess)
    std::puts("no such device");
}

TEST(Suite, ChecksAgain) {
  check<float>();
}

TEST(Suite, LeavesInALambda) {
  const auto choose = [] {
    if (hipSetDevice(98) != hipSuccess)
      std::puts("no such device");
  };
  choose();
  if (hipDeviceSynchronize() == hipSuccess && hipGetLastError() != hipSuccess)
    std::puts("it is still stored");
}
