// A negative test checks that a launch is refused, and leaves the refusal for the next test to find.
#include "support/suite.hpp"

TEST(MultiDeviceLaunch, RejectsOneDeviceTwice) {
  Workload work;
  unsigned size = Workload::size;
  void *arguments[] = {&work.steps, &size};
  hipStream_t stream = nullptr;
  ASSERT_EQ(hipStreamCreate(&stream), hipSuccess);
  const hipLaunchParams launch = {
      reinterpret_cast<void *>(count_steps), Workload::grid, Workload::block, arguments, 0, stream};
  hipLaunchParams launches[] = {launch, launch};

  EXPECT_NE(hipExtLaunchMultiKernelMultiDevice(launches, 2, 0), hipSuccess); // origin
  if (fixed)
    (void)hipGetLastError();
  ASSERT_EQ(hipStreamDestroy(stream), hipSuccess);
}

TEST(Launch, Plain) {
  const Workload work;
  work.launch();
  ASSERT_EQ(hipGetLastError(), hipSuccess); // reader
  work.verify();
}

int main(int argc, char **argv) {
  return run_suite(argc, argv);
}
