// A suite that passes wherever 384 MiB are free. Its out-of-memory paths run only on a smaller card, or under
// hiperr's --memory-limit 256M or explore. One is right, one leaves its error, and with --crash a third
// crashes.
#include "support/suite.hpp"

#include <cstdlib>
#include <string_view>

constexpr size_t large = size_t{384} << 20;
static bool crash;

TEST(Cache, IsOptional) {
  void *cache = nullptr;
  if (hipMalloc(&cache, large) == hipErrorOutOfMemory) { // handled
    (void)hipGetLastError();
    return;
  }
  ASSERT_EQ(hipFree(cache), hipSuccess);
}

TEST(Table, Large) {
  void *table = nullptr;
  if (hipMalloc(&table, large) == hipErrorOutOfMemory) { // origin
    if (fixed)
      (void)hipGetLastError();
    GTEST_SKIP() << "the device has too little memory";
  }
  ASSERT_EQ(hipFree(table), hipSuccess);
}

TEST(Steps, Small) {
  const Workload work;
  work.launch();
  ASSERT_EQ(hipGetLastError(), hipSuccess); // reader
  work.verify();
}

TEST(Workspace, IsRequired) {
  if (!crash)
    GTEST_SKIP() << "it runs only with --crash";
  void *workspace = nullptr;
  if (hipMalloc(&workspace, large) != hipSuccess) { // crash
    (void)hipGetLastError();
    std::abort();
  }
  ASSERT_EQ(hipFree(workspace), hipSuccess);
}

int main(int argc, char **argv) {
  crash = argc > 1 && std::string_view(argv[argc - 1]) == "--crash";
  return run_suite(argc - crash, argv);
}
