// One test skips when its allocation fails. From HIP 7.0 on, rocPRIM's launch check then fails the next one.
#include "support/suite.hpp"

#include "support/primitives.hpp"

#include <numeric>
#include <vector>

TEST(Sort, Large) {
  unsigned *keys = nullptr;
  const hipError_t allocated = hipMalloc(&keys, oversized); // origin
  if (allocated == hipErrorOutOfMemory) {
    if (fixed)
      (void)hipGetLastError();
    GTEST_SKIP() << "the device has too little memory";
  }
  ASSERT_EQ(allocated, hipSuccess);
  ASSERT_EQ(hipFree(keys), hipSuccess);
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
  ASSERT_EQ(INCLUSIVE_SUM(scratch, scratch_bytes, input, sums, size), hipSuccess);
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
