// hipPeekAtLastError leaves the error where it is, so one tolerated failure breaks every test after it.
#include "support/suite.hpp"

TEST(Device, RejectsUnknownOrdinal) {
  EXPECT_EQ(hipSetDevice(9999), hipErrorInvalidDevice); // origin
  if (fixed)
    (void)hipGetLastError();
}

TEST(Steps, WideBlocks) {
  const Workload work;
  count_steps<<<Workload::size / 512, 512>>>(work.steps, Workload::size);
  ASSERT_EQ(hipPeekAtLastError(), hipSuccess); // reader
  work.verify();
}

TEST(Steps, NarrowBlocks) {
  const Workload work;
  count_steps<<<Workload::size / 32, 32>>>(work.steps, Workload::size);
  ASSERT_EQ(hipPeekAtLastError(), hipSuccess); // reader
  work.verify();
}

TEST(Steps, SpareThreads) {
  const Workload work;
  count_steps<<<Workload::size / 100 + 1, 100>>>(work.steps, Workload::size);
  ASSERT_EQ(hipPeekAtLastError(), hipSuccess); // reader
  work.verify();
}

int main(int argc, char **argv) {
  return run_suite(argc, argv);
}
