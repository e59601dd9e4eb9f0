// One test skips when its allocation fails. From HIP 7.0 on, rocPRIM's launch check then fails the next one.
#include "support/suite.hpp"

#include "support/primitives.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

// Sorts the first half of the memory into the second.
static void expect_sorting(unsigned *keys, size_t size) {
  std::vector<unsigned> numbers(size), computed(size);
  std::generate(numbers.begin(), numbers.end(), std::minstd_rand());
  const size_t bytes = size * sizeof *keys;
  ASSERT_EQ(hipMemcpy(keys, numbers.data(), bytes, hipMemcpyHostToDevice), hipSuccess);

  void *scratch = nullptr;
  size_t scratch_bytes = 0;
  ASSERT_EQ(SORT_KEYS(scratch, scratch_bytes, keys, keys + size, size), hipSuccess);
  ASSERT_EQ(hipMalloc(&scratch, scratch_bytes), hipSuccess);
  ASSERT_EQ(SORT_KEYS(scratch, scratch_bytes, keys, keys + size, size), hipSuccess);

  ASSERT_EQ(hipMemcpy(computed.data(), keys + size, bytes, hipMemcpyDeviceToHost), hipSuccess);
  ASSERT_EQ(hipFree(scratch), hipSuccess);
  if (kernels_execute()) {
    std::sort(numbers.begin(), numbers.end());
    EXPECT_EQ(computed, numbers);
  }
}

TEST(Sort, Large) {
  for (const size_t bytes : {size_t{1} << 20, oversized}) {
    unsigned *keys = nullptr;
    const hipError_t allocated = hipMalloc(&keys, bytes); // origin
    if (allocated == hipErrorOutOfMemory) {
      if (fixed)
        (void)hipGetLastError();
      GTEST_SKIP() << "the device has too little memory";
    }
    ASSERT_EQ(allocated, hipSuccess);
    expect_sorting(keys, bytes / sizeof *keys / 2);
    ASSERT_EQ(hipFree(keys), hipSuccess);
  }
}

TEST(Scan, Small) {
  std::vector<unsigned> numbers(1000);
  std::iota(numbers.begin(), numbers.end(), 1);
  const size_t size = numbers.size(), bytes = size * sizeof(unsigned);
  unsigned *input = nullptr, *sums = nullptr;
  ASSERT_EQ(hipMalloc(&input, bytes), hipSuccess);
  ASSERT_EQ(hipMalloc(&sums, bytes), hipSuccess);
  ASSERT_EQ(hipMemcpy(input, numbers.data(), bytes, hipMemcpyHostToDevice), hipSuccess);

  void *scratch = nullptr;
  size_t scratch_bytes = 0;
  ASSERT_EQ(INCLUSIVE_SUM(scratch, scratch_bytes, input, sums, size), hipSuccess); // CUB reads here
  ASSERT_EQ(hipMalloc(&scratch, scratch_bytes), hipSuccess);
  ASSERT_EQ(INCLUSIVE_SUM(scratch, scratch_bytes, input, sums, size), hipSuccess); // reader, in a library

  std::vector<unsigned> computed(size);
  ASSERT_EQ(hipMemcpy(computed.data(), sums, bytes, hipMemcpyDeviceToHost), hipSuccess);
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  if (kernels_execute()) {
    EXPECT_EQ(computed, numbers);
  }
  ASSERT_EQ(hipFree(scratch), hipSuccess);
  ASSERT_EQ(hipFree(sums), hipSuccess);
  ASSERT_EQ(hipFree(input), hipSuccess);
}

int main(int argc, char **argv) {
  return run_suite(argc, argv);
}
