// Each case reads a stale error. Those named used_* act on it, and those named dropped_* do not.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#pragma GCC diagnostic ignored "-Wunused-result"
#define APART __attribute__((noinline))

struct Case {
  const char *name;
  void (*body)();
};
static std::vector<Case> cases;

#define CASE(name)                                                          \
  APART static void name();                                                 \
  static const bool name##_listed = (cases.push_back({#name, name}), true); \
  APART static void name()

static volatile int sink, choice = 3;
static hipError_t (*volatile read_error)() = hipGetLastError;

struct Guard {
  APART ~Guard() {
    sink = 1;
  }
};

APART static void leaves_eax_alone() {
  sink = 2;
}

APART static void consume(const hipError_t *errors, int count) {
  sink = errors[count - 1];
}

APART static void makes_calls() {
  std::fflush(stdout);
  std::fflush(stderr);
  sink = 3;
}

APART static hipError_t returns_it() {
  return hipGetLastError();
}

APART static hipError_t returns_it_from_deeper() {
  return returns_it();
}

APART static hipError_t returns_it_after_a_call() {
  const hipError_t error = hipGetLastError();
  leaves_eax_alone();
  return error;
}

APART static void drains() {
  (void)hipGetLastError();
  sink = 4;
}

APART static int drains_and_returns_zero() {
  (void)hipGetLastError();
  return 0;
}

APART static long drains_and_returns_minus_one() {
  (void)hipGetLastError();
  return -1;
}

APART static bool drains_and_returns_a_truth() {
  (void)hipGetLastError();
  return choice > 1;
}

CASE(used_in_a_condition) {
  if (hipGetLastError() != hipSuccess)
    makes_calls();
}

CASE(used_as_an_argument) {
  std::printf("%d\n", hipGetLastError());
}

CASE(used_as_an_argument_on_the_stack) {
  std::printf("%d %d %d %d %d %d\n", 1, 2, 3, 4, 5, hipGetLastError());
}

CASE(used_by_a_store) {
  sink = hipGetLastError();
}

CASE(used_by_a_bit_test) {
  if (hipGetLastError() & 1)
    makes_calls();
}

CASE(used_after_other_calls) {
  const hipError_t error = hipGetLastError();
  makes_calls();
  sink = error;
}

CASE(used_on_a_branch_not_taken) {
  const hipError_t error = hipGetLastError();
  if (choice == 9)
    sink = error;
}

CASE(used_through_an_array) {
  hipError_t errors[4] = {};
  errors[3] = hipGetLastError();
  consume(errors, 4);
}

CASE(used_through_an_earlier_reference) {
  hipError_t error = hipSuccess;
  const auto check = [&error] { sink = error; };
  error = hipGetLastError();
  check();
}

CASE(used_beside_a_destructor) {
  const Guard guard;
  sink = hipGetLastError();
}

CASE(used_only_by_a_handler) {
  const hipError_t error = hipGetLastError();
  try {
    std::string().at(choice);
  } catch (...) {
    sink = error;
  }
}

CASE(used_by_the_caller) {
  sink = returns_it();
}

CASE(used_by_the_callers_caller) {
  sink = returns_it_from_deeper();
}

CASE(used_across_a_call_that_keeps_eax) {
  sink = returns_it_after_a_call();
}

CASE(used_through_a_pointer) {
  sink = read_error();
}

CASE(dropped_in_a_tail_call) {
  (void)hipGetLastError();
}

CASE(dropped_without_a_cast) {
  hipGetLastError();
  sink = 5;
}

CASE(dropped_into_a_variable) {
  [[maybe_unused]] const hipError_t error = hipGetLastError();
  makes_calls();
}

CASE(dropped_before_a_checked_call) {
  (void)hipGetLastError();
  sink = hipSetDevice(0);
}

CASE(dropped_before_a_variadic_call) {
  (void)hipGetLastError();
  std::printf("%f\n", 1.5);
}

CASE(dropped_before_a_tail_call_to_a_library) {
  (void)hipGetLastError();
  (void)hipDeviceSynchronize();
}

CASE(dropped_before_a_local_tail_call) {
  (void)hipGetLastError();
  makes_calls();
}

CASE(dropped_before_a_call_that_keeps_eax) {
  (void)hipGetLastError();
  leaves_eax_alone();
  sink = 6;
}

CASE(dropped_before_a_loop) {
  (void)hipGetLastError();
  while (choice > 5)
    makes_calls();
}

CASE(dropped_before_a_switch) {
  (void)hipGetLastError();
  switch (choice) {
  case 0: std::puts("a"); break;
  case 1: makes_calls(); break;
  case 2: drains(); break;
  case 3: sink = 7; break;
  case 4: std::abort();
  default: sink = 8;
  }
}

CASE(dropped_beside_a_destructor) {
  const Guard guard;
  const std::string text(choice, 'x');
  (void)hipGetLastError();
  std::puts(text.c_str());
}

CASE(dropped_without_a_cast_beside_a_destructor) {
  const Guard guard;
  hipGetLastError();
}

CASE(dropped_by_a_void_function) {
  drains();
  sink = 9;
}

CASE(dropped_for_zero) {
  sink = drains_and_returns_zero();
}

CASE(dropped_for_minus_one) {
  sink = static_cast<int>(drains_and_returns_minus_one());
}

CASE(dropped_for_a_truth) {
  sink = drains_and_returns_a_truth();
}

CASE(dropped_by_the_callers_caller) {
  (void)returns_it_from_deeper();
  sink = 10;
}

// With its arguments in the other registers, gcc at -Os pads the seventh with `push rax`.
APART void drains_and_copies(void *to, void *from, size_t width) {
  (void)hipGetLastError();
  if (hipMemcpy2D(to, width, from, width, width, 1, hipMemcpyHostToHost) != hipSuccess)
    std::abort();
}

CASE(dropped_before_padded_stack_arguments) {
  char bytes[2] = {};
  drains_and_copies(bytes, bytes + 1, 1);
}

CASE(dropped_through_a_pointer) {
  (void)read_error();
  sink = 11;
}

// A tail call leaves no frame, so each case is named as pytest would name it.
int main() {
  for (const Case &each : cases) {
    setenv("PYTEST_CURRENT_TEST", each.name, 1);
    if (hipSetDevice(9999) == hipSuccess || hipSetDevice(0) != hipSuccess)
      return 1;
    each.body();
  }
}
