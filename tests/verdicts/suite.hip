// GoogleTest tests in the shapes of real projects' tests, with real launches. Each suite runs on its own.
#include <gtest/gtest.h>
#include <hip/hip_runtime.h>

#include <tuple>

static constexpr size_t huge = size_t{1} << 44;

__global__ void idle() {
}

__attribute__((noinline)) static hipError_t allocate_zeroed(void **memory, size_t bytes) {
  const hipError_t error = hipMalloc(memory, bytes);
  return error != hipSuccess ? error : hipMemset(*memory, 0, bytes);
}

__attribute__((noinline)) static void retry_with_less() {
  void *memory = nullptr;
  if (hipMalloc(&memory, huge) != hipSuccess) // retries
    EXPECT_EQ(hipMalloc(&memory, 256), hipSuccess);
}

#define CHECKED_LAUNCH() \
  idle<<<1, 1>>>();      \
  EXPECT_EQ(hipGetLastError(), hipSuccess)

TEST(Helper, First) {
  void *memory = nullptr;
  if (allocate_zeroed(&memory, huge) != hipSuccess) // first skip
    GTEST_SKIP();
}

TEST(Helper, Second) {
  void *memory = nullptr;
  if (allocate_zeroed(&memory, huge + 1) != hipSuccess) // second skip
    GTEST_SKIP();
}

TEST(NamedRead, Unused) {
  retry_with_less();
  [[maybe_unused]] const auto earlier = hipGetLastError();
  CHECKED_LAUNCH();
}

TEST(NamedRead, Ignored) {
  retry_with_less();
  std::ignore = hipGetLastError();
  CHECKED_LAUNCH();
}

TEST(ReadLoop, UntilClean) {
  retry_with_less();
  while (hipGetLastError() != hipSuccess) {
  }
  CHECKED_LAUNCH();
}

TEST(Probe, HostPointer) {
  char on_host = 0;
  void *base = nullptr;
  size_t size = 0;
  (void)hipMemGetAddressRange(&base, &size, &on_host);
  (void)hipGetLastError();
  EXPECT_EQ(base, nullptr);
  CHECKED_LAUNCH();
}

TEST(Probe, InADestructor) {
  struct Registration {
    char on_host = 0;
    ~Registration() {
      (void)hipHostUnregister(&on_host);
      (void)hipGetLastError();
    }
  };
  { const Registration registration; }
  CHECKED_LAUNCH();
}

TEST(DroppedLaunch, Drained) {
  idle<<<1, 1 << 20>>>(); // refused launch
  (void)hipGetLastError();
}

TEST(PeekPair, EitherOr) {
  retry_with_less();
  const hipError_t before = hipPeekAtLastError();
  idle<<<1, 1>>>();
  const hipError_t after = hipPeekAtLastError();
  EXPECT_TRUE(after == hipSuccess || after == before);
}

// As in rocBLAS, each returns something else of a new error.
#define PEEKS_AROUND_LAUNCH(name, answer)                         \
  __attribute__((noinline)) int name() {                          \
    const hipError_t before = hipPeekAtLastError();               \
    idle<<<1, 1>>>();                                             \
    const hipError_t after = hipPeekAtLastError();                \
    return after != hipSuccess && after != before ? (answer) : 0; \
  }
PEEKS_AROUND_LAUNCH(logs, printf("%d\n", after))
PEEKS_AROUND_LAUNCH(returns, after)
PEEKS_AROUND_LAUNCH(maps, 6)

TEST(ReturnedPair, Drained) {
  retry_with_less();
  EXPECT_EQ(logs() + returns() + maps(), 0);
  (void)hipGetLastError();
}

TEST(Fatal, Aborts) {
  void *memory = nullptr;
  if (allocate_zeroed(&memory, huge) != hipSuccess)
    abort();
}

TEST(FatalExit, PrintsFirst) {
  void *memory = nullptr;
  if (const hipError_t error = hipMalloc(&memory, huge)) {
    std::cout << "HIP error: " << hipGetErrorString(error) << " line: " << __LINE__ << std::endl;
    exit(1);
  }
}
