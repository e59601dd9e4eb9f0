// Each case makes a call that fails, and drops the result, tolerates the failure or stops.
#include "cases.h"

#include <ostream>
#include <tuple>

// <iostream> would cost a second to compile.
namespace std {
extern ostream cerr;
}

static char on_host;

CASE(lost_when_dropped) {
  (void)hipSetDevice(no_device);
  makes_calls();
}

CASE(lost_in_std_ignore) {
  std::ignore = hipSetDevice(no_device);
  makes_calls();
}

CASE(lost_though_drained_by_later_work) {
  (void)hipSetDevice(no_device);
  makes_calls();
  (void)hipGetLastError();
  sink = 1;
}

CASE(lost_though_drained_after_a_checked_call) {
  (void)hipSetDevice(no_device);
  if (hipSetDevice(0) != hipSuccess)
    std::abort();
  (void)hipGetLastError();
  sink = 2;
}

APART static void starts_clean() {
  (void)hipGetLastError();
  makes_calls();
  sink = 3;
}

CASE(lost_though_drained_by_the_next_function) {
  (void)hipSetDevice(no_device);
  starts_clean();
  sink = 4;
}

CASE(lost_though_its_output_is_used) {
  void *memory = nullptr;
  (void)hipMalloc(&memory, size_t{1} << 44);
  sink = hipMemset(memory, 0, 0);
  if (memory)
    makes_calls();
}

CASE(clean_when_dropped_and_drained) {
  (void)hipSetDevice(no_device);
  (void)hipGetLastError();
}

CASE(clean_when_ignored_and_drained) {
  std::ignore = hipSetDevice(no_device);
  std::ignore = hipGetLastError();
  makes_calls();
}

APART static void clear_error() {
  (void)hipGetLastError();
  sink = 5;
}

CASE(clean_when_drained_by_a_helper) {
  (void)hipSetDevice(no_device);
  clear_error();
  makes_calls();
}

// As in a program that loads the runtime itself.
static hipError_t (*volatile set_device)(int) = hipSetDevice, (*volatile get_last_error)() = hipGetLastError;

CASE(clean_when_drained_through_a_pointer) {
  (void)set_device(no_device);
  (void)get_last_error();
  makes_calls();
}

CASE(clean_when_drained_by_a_tail_call_through_a_pointer) {
  (void)set_device(no_device);
  (void)get_last_error();
}

CASE(clean_when_drained_by_a_helper_that_is_not_known) {
  void (*volatile helper)() = clear_error;
  (void)hipSetDevice(no_device);
  helper();
  makes_calls();
}

CASE(lost_though_drained_by_a_next_function_that_is_not_known) {
  void (*volatile helper)() = starts_clean;
  (void)hipSetDevice(no_device);
  helper();
  makes_calls();
}

APART static void release(void *memory) {
  (void)hipFree(memory);
  sink = choice;
}

CASE(clean_when_drained_by_the_caller) {
  release(&on_host);
  (void)hipGetLastError();
  makes_calls();
}

CASE(clean_when_drained_after_host_memory_is_freed) {
  int *numbers = new int[choice];
  void *block = std::malloc(choice);
  (void)hipHostUnregister(numbers);
  delete[] numbers;
  (void)hipHostUnregister(block);
  std::free(block);
  (void)hipGetLastError();
}

CASE(clean_when_one_drain_follows_several_failures) {
  (void)hipSetDevice(no_device);
  for (int i = 0; i < choice; i++)
    (void)hipFree(&on_host);
  (void)hipHostUnregister(&on_host);
  (void)hipGetLastError();
  makes_calls();
}

CASE(lost_when_a_check_gets_only_a_later_failure) {
  (void)hipSetDevice(no_device);
  (void)hipFree(&on_host);
  sink = hipGetLastError();
}

struct Buffers {
  void *first = &on_host, *second = nullptr;
  APART ~Buffers() {
    (void)hipFree(first);
    (void)hipFree(second);
    (void)hipGetLastError();
  }
};

CASE(clean_when_drained_in_a_destructor) {
  const Buffers buffers;
}

CASE(clean_probe_drained_after_the_look) {
  void *base = nullptr;
  size_t size = 0;
  (void)hipMemGetAddressRange(&base, &size, &on_host);
  if (!base)
    makes_calls();
  (void)hipGetLastError();
}

// The program has seen the failure in the output, and left it stored.
CASE(leak_probe_of_a_pointer) {
  void *base = nullptr;
  size_t size = 0;
  makes_calls();
  (void)hipMemGetAddressRange(&base, &size, &on_host);
  sink = base != nullptr;
}

CASE(leak_probe_of_a_structure) {
  hipFuncAttributes attributes{};
  (void)hipFuncGetAttributes(&attributes, &on_host);
  if (attributes.numRegs)
    makes_calls();
}

CASE(clean_when_it_aborts) {
  if (hipSetDevice(no_device) != hipSuccess)
    std::abort();
  makes_calls();
}

CASE(clean_when_it_prints_and_exits) {
  const hipError_t error = hipSetDevice(no_device);
  if (error != hipSuccess) {
    std::cerr << "error: " << hipGetErrorString(error) << " at " << __LINE__ << std::endl;
    std::exit(error);
  }
  makes_calls();
}

APART static void check(hipError_t error, int line) {
  if (error == hipSuccess)
    return;
  std::fprintf(stderr, "%s at %d\n", hipGetErrorName(error), line);
  std::exit(1);
}

CASE(clean_when_a_checking_function_exits) {
  check(hipSetDevice(no_device), __LINE__);
  makes_calls();
}

APART static void check_or_warn(hipError_t error, bool is_fatal = true) {
  if (error == hipSuccess)
    return;
  std::fprintf(stderr, "%s\n", hipGetErrorString(error));
  if (is_fatal)
    std::exit(error);
}

CASE(clean_when_a_checking_function_is_told_to_exit) {
  check_or_warn(hipSetDevice(no_device));
  makes_calls();
}

CASE(leak_when_a_checking_function_is_told_to_go_on) {
  check_or_warn(hipSetDevice(no_device), false);
  makes_calls();
}

APART static void check_and_ask(hipError_t error) {
  int is_fatal = 1;
  std::sscanf("0", "%d", &is_fatal); // NOLINT(cert-err34-c)
  if (error != hipSuccess && is_fatal)
    std::abort();
}

CASE(leak_when_a_checking_function_may_be_told_to_go_on) {
  check_and_ask(hipSetDevice(no_device));
  makes_calls();
}

APART static void die(const char *why) {
  for (int i = 0; i < choice; i++)
    std::cerr << why << i << std::endl;
  std::cerr << "giving up" << std::endl;
  std::exit(2);
}

CASE(clean_when_it_calls_a_function_that_exits) {
  if (hipSetDevice(no_device) != hipSuccess)
    die("no device");
  makes_calls();
}

APART static bool can_select(int device) {
  return hipSetDevice(device) == hipSuccess;
}

CASE(clean_when_the_caller_aborts) {
  if (!can_select(no_device))
    std::abort();
}

CASE(leak_when_it_would_stop_on_another_error) {
  const hipError_t error = hipSetDevice(no_device);
  if (error == hipErrorInvalidDevice)
    makes_calls();
  else if (error != hipSuccess)
    std::abort();
}

CASE(leak_when_it_may_stop) {
  if (hipSetDevice(no_device) != hipSuccess && choice == 9)
    std::abort();
}

CASE(leak_when_it_exits_well) {
  if (hipSetDevice(no_device) != hipSuccess)
    std::exit(0);
}

CASE(leak_when_it_stops_anyway) {
  if (hipSetDevice(no_device) != hipSuccess)
    makes_calls();
  std::exit(1);
}

CASE(leak_when_it_throws) {
  try {
    if (hipSetDevice(no_device) != hipSuccess)
      throw 1;
    std::abort();
  } catch (int) {
    sink = 6;
  }
}

APART std::tuple<hipError_t, size_t> selects() {
  return {hipSetDevice(no_device), 64};
}

CASE(clean_when_checked_in_a_tuple_and_drained) {
  if (std::get<0>(selects()) != hipSuccess)
    makes_calls();
  (void)hipGetLastError();
}

CASE(leak_when_its_code_is_accepted) {
  const hipError_t error = hipSetDevice(no_device);
  if (error != hipSuccess && error != hipErrorInvalidDevice)
    std::abort();
}

// The C library's function of this name never returns.
APART void err(const char *text) {
  std::puts(text);
}

CASE(leak_before_a_namesake_of_err) {
  if (hipSetDevice(no_device) != hipSuccess)
    err("no such device");
}
