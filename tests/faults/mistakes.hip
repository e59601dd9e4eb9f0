// Everyday mistakes with kernels and launches. `mistakes NAME` makes one, and `mistakes` runs the corrected
// form of each. A comment at the end of a line is the name by which the tests find it.
#include "kernels.hpp"

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

// clang-format off
#define REQUIRE(call) do { if ((call) != hipSuccess) { std::printf("failed in line %d\n", __LINE__); std::exit(3); } } while (0)
// clang-format on

static bool fixed;
constexpr long far_away = 1L << 28;

__global__ void gather(const int *picks, int count, const int *table, int *sums) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += table[picks[i]]; // gather
  sums[threadIdx.x] = sum;
}

__global__ void expect_ones(const int *numbers) {
  assert(numbers[threadIdx.x] == 1); // assert
}

__global__ __launch_bounds__(256) void narrow(int *numbers) {
  numbers[threadIdx.x % size] = 1;
}

static int *allocate(size_t count = size) {
  int *numbers = nullptr;
  REQUIRE(hipMalloc(&numbers, count * sizeof *numbers)); // allocate
  return numbers;
}

static void wait() {
  REQUIRE(hipDeviceSynchronize()); // wait
}

// A later launch stands between the bad one and the call that gets its error.
static int *launch_with_bad_index() {
  const int chosen[] = {1, 2, 3, 4, 0x3000000};
  int *table = allocate(), *picks = allocate(5), *sums = allocate();
  REQUIRE(hipMemcpy(picks, chosen, sizeof chosen, hipMemcpyHostToDevice));
  fill<<<4, 256>>>(table, 0);
  gather<<<1, 64>>>(picks, fixed ? 4 : 5, table, sums); // bad index
  fill<<<4, 256>>>(table, 0);
  return sums;
}

static void bad_index() {
  int sum = 0;
  REQUIRE(hipMemcpy(&sum, launch_with_bad_index(), sizeof sum, hipMemcpyDeviceToHost)); // copy
}

template <bool drains> static void goes_on() {
  int *sums = launch_with_bad_index();
  if (hipDeviceSynchronize() != hipSuccess && drains) // goes on
    (void)hipGetLastError();
  fill<<<4, 256>>>(sums, 0);
  if (hipGetLastError() != hipSuccess)
    std::puts("failed again");
  (void)hipFree(sums);
}

static void null() {
  int *numbers = nullptr, first = 0;
  (void)hipMalloc(&numbers, fixed ? size * sizeof first : size_t{1} << 40); // unchecked
  fill<<<4, 256>>>(numbers, 0);                                             // null
  (void)hipDeviceSynchronize();
  (void)hipMemcpy(&first, numbers + 5, sizeof first, hipMemcpyDeviceToHost);
  (void)hipFree(numbers);
}

static void never_awaited() {
  fill<<<4, 256>>>(allocate(), fixed ? 0 : far_away); // never awaited
  (void)hipGetLastError();
}

static void become_true(int) {
  execlp("true", "true", nullptr);
}

template <void end(int)> static void never_awaited_before() {
  never_awaited();
  if (!fixed)
    end(0);
}

static void swallowed() {
  fill<<<4, 256>>>(allocate(), fixed ? 0 : far_away); // swallowed
  (void)hipDeviceSynchronize();
  (void)hipGetLastError();
}

template <bool reuses> static void freed() {
  int *numbers = allocate();
  if (!fixed)
    REQUIRE(hipFree(numbers)); // free
  if (reuses)
    allocate();
  fill<<<4, 256>>>(numbers, 0); // freed
  wait();
}

static void freed_to_pool() {
  int *numbers = nullptr;
  hipStream_t stream = nullptr;
  REQUIRE(hipStreamCreate(&stream));
  REQUIRE(hipMallocAsync(reinterpret_cast<void **>(&numbers), size * sizeof *numbers, stream)); // from pool
  if (!fixed)
    REQUIRE(hipFreeAsync(numbers, stream)); // to pool
  wait();
  fill<<<4, 256>>>(numbers, 0); // freed to pool
  wait();
}

static void host() {
  std::vector<int> numbers(size);
  fill<<<4, 256>>>(fixed ? allocate() : numbers.data(), 0); // host
  wait();
}

static void peer() {
  int *numbers = allocate();
  REQUIRE(hipSetDevice(1));
  if (fixed)
    REQUIRE(hipDeviceEnablePeerAccess(0, 0));
  fill<<<4, 256>>>(numbers, 0); // peer
  wait();
  REQUIRE(hipSetDevice(0));
}

static void failed_assert() {
  int *numbers = allocate();
  REQUIRE(hipMemset(numbers, 0, size * sizeof *numbers));
  if (fixed)
    fill<<<4, 256>>>(numbers, 0);
  expect_ones<<<1, 2>>>(numbers); // failed assert
  wait();
}

// Two instances of the template, and several launches.
static void one_too_many() {
  for (int i = 0; i < 3; i++)
    fill<<<4, 256>>>(allocate(), fixed ? 0 : 1); // one too many
  fill<<<4, 256>>>(reinterpret_cast<float *>(allocate()), fixed ? 0 : 1);
  wait();
}

static void read_too_many() {
  int *picks = allocate(1);
  const int last = fixed ? size - 1 : size + 1;
  REQUIRE(hipMemcpy(picks, &last, sizeof last, hipMemcpyHostToDevice));
  gather<<<1, 1>>>(picks, 1, allocate(), allocate()); // read too many
  wait();
}

static void beyond_shared() {
  shift<<<1, 64>>>(allocate(), fixed ? 0 : 1); // beyond shared
  wait();
}

static void race() {
  rotate<<<1, 256>>>(allocate(), fixed); // race
  wait();
}

template <bool checks> static void launch_bounds() {
  narrow<<<2, fixed ? 256 : 1024>>>(allocate()); // launch bounds
  if (checks)
    REQUIRE(hipGetLastError());
  wait();
}

static void empty_grid() {
  fill<<<fixed ? 4 : 0, 256>>>(allocate(), 0); // empty grid
  REQUIRE(hipGetLastError());
}

static void huge_grid() {
  fill<<<fixed ? 4 : 1 << 24, 256>>>(allocate(), 0); // huge grid
  REQUIRE(hipGetLastError());
}

static void much_shared() {
  fill<<<4, 256, fixed ? 1024 : 128 << 10>>>(allocate(), 0); // much shared
  REQUIRE(hipGetLastError());
}

// The check reads again to print the error, and so prints success.
static void read_twice() {
  fill<<<1, fixed ? 1024 : 2048>>>(allocate(), 0); // read twice
  if (hipGetLastError() != hipSuccess) {
    std::puts(hipGetErrorName(hipGetLastError()));
    std::exit(3);
  }
}

// A library makes its handle at first use, which is on another thread, during a capture.
template <bool stops> static void lazy_handle() {
  void *handle = fixed ? allocate() : nullptr;
  hipStream_t stream = nullptr;
  hipGraph_t graph = nullptr;
  int *numbers = allocate();
  REQUIRE(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  REQUIRE(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal)); // capture
  std::thread([&] {
    if (handle || hipMalloc(&handle, 4096) == hipSuccess) // lazy handle
      fill<<<4, 256, 0, stream>>>(numbers, 0);
    else if (stops)
      std::exit(3);
  }).join();
  REQUIRE(hipStreamEndCapture(stream, &graph));
}

int main(int argc, char **argv) {
  const std::map<std::string, void (*)()> mistakes = {
      {"bad index", bad_index},
      {"goes on", goes_on<false>},
      {"drains", goes_on<true>},
      {"null", null},
      {"never awaited", never_awaited},
      {"never awaited before _exit", never_awaited_before<_exit>},
      {"never awaited before quick_exit", never_awaited_before<quick_exit>},
      {"never awaited before exec", never_awaited_before<become_true>},
      {"swallowed", swallowed},
      {"freed", freed<false>},
      {"freed and reused", freed<true>},
      {"freed to pool", freed_to_pool},
      {"host", host},
      {"peer", peer},
      {"failed assert", failed_assert},
      {"one too many", one_too_many},
      {"read too many", read_too_many},
      {"beyond shared", beyond_shared},
      {"race", race},
      {"launch bounds", launch_bounds<true>},
      {"launch bounds unchecked", launch_bounds<false>},
      {"empty grid", empty_grid},
      {"huge grid", huge_grid},
      {"much shared", much_shared},
      {"read twice", read_twice},
      {"lazy handle", lazy_handle<true>},
      {"lazy handle returns", lazy_handle<false>},
  };
  fixed = argc < 2;
  for (const auto &[name, make] : mistakes)
    if (fixed || name == argv[1])
      make();
}
