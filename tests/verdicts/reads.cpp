// Each case reads an error that an earlier call has left.
#include "cases.h"

#include <tuple>

static hipError_t (*volatile read_error)() = hipGetLastError;

struct Guard {
  APART ~Guard() {
    sink = 1;
  }
};

APART static void leaves_eax_alone() {
  sink = 2;
}

APART static void throws() {
  if (choice)
    throw 1;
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

STALE_CASE(stale_used_in_a_condition) {
  if (hipGetLastError() != hipSuccess)
    makes_calls();
}

STALE_CASE(stale_used_as_an_argument) {
  std::printf("%d\n", hipGetLastError());
}

STALE_CASE(stale_used_as_an_argument_on_the_stack) {
  std::printf("%d %d %d %d %d %d\n", 1, 2, 3, 4, 5, hipGetLastError());
}

STALE_CASE(stale_used_by_a_store) {
  sink = hipGetLastError();
}

STALE_CASE(stale_used_by_a_bit_test) {
  if (hipGetLastError() & 1)
    makes_calls();
}

STALE_CASE(stale_used_after_other_calls) {
  const hipError_t error = hipGetLastError();
  makes_calls();
  sink = error;
}

STALE_CASE(stale_used_on_a_branch_not_taken) {
  const hipError_t error = hipGetLastError();
  if (choice == 9)
    sink = error;
}

STALE_CASE(stale_used_through_an_array) {
  hipError_t errors[4] = {};
  errors[3] = hipGetLastError();
  consume(errors, 4);
}

STALE_CASE(stale_used_through_an_earlier_reference) {
  hipError_t error = hipSuccess;
  const auto check = [&error] { sink = error; };
  error = hipGetLastError();
  check();
}

struct Outcome {
  long line;
  hipError_t error;
  bool passed;
};

STALE_CASE(stale_used_as_a_member) {
  Outcome outcome{__LINE__, hipSuccess, false};
  outcome.error = hipGetLastError();
  std::fwrite(&outcome, sizeof outcome, 1, stdout);
}

STALE_CASE(stale_used_for_a_member) {
  Outcome outcome;
  outcome.passed = hipGetLastError() == hipSuccess;
  std::fwrite(&outcome, sizeof outcome, 1, stdout);
}

APART static void fill(Outcome &outcome, hipError_t error) {
  outcome = {__LINE__, error, false};
}

STALE_CASE(stale_used_as_a_member_by_a_helper) {
  Outcome outcome;
  fill(outcome, hipGetLastError());
  std::fwrite(&outcome, sizeof outcome, 1, stdout);
}

STALE_CASE(stale_used_beside_a_destructor) {
  const Guard guard;
  sink = hipGetLastError();
}

STALE_CASE(stale_used_only_by_a_handler) {
  const hipError_t error = hipGetLastError();
  try {
    throws();
  } catch (...) {
    sink = error;
  }
}

STALE_CASE(stale_used_by_the_caller) {
  sink = returns_it();
}

STALE_CASE(stale_used_by_the_callers_caller) {
  sink = returns_it_from_deeper();
}

STALE_CASE(stale_used_across_a_call_that_keeps_eax) {
  sink = returns_it_after_a_call();
}

STALE_CASE(stale_used_through_a_pointer) {
  sink = read_error();
}

STALE_CASE(clean_dropped_in_a_tail_call) {
  (void)hipGetLastError();
}

STALE_CASE(clean_dropped_without_a_cast) {
  hipGetLastError();
  sink = 5;
}

STALE_CASE(clean_dropped_into_a_variable) {
  [[maybe_unused]] const hipError_t error = hipGetLastError();
  makes_calls();
}

STALE_CASE(clean_dropped_before_a_checked_call) {
  (void)hipGetLastError();
  sink = hipSetDevice(0);
}

STALE_CASE(clean_dropped_before_a_variadic_call) {
  (void)hipGetLastError();
  std::printf("%f\n", 1.5);
}

STALE_CASE(clean_dropped_before_a_tail_call_to_a_library) {
  (void)hipGetLastError();
  (void)hipDeviceSynchronize();
}

STALE_CASE(clean_dropped_before_a_local_tail_call) {
  (void)hipGetLastError();
  makes_calls();
}

STALE_CASE(clean_dropped_before_a_call_that_keeps_eax) {
  (void)hipGetLastError();
  leaves_eax_alone();
  sink = 6;
}

STALE_CASE(clean_dropped_before_a_loop) {
  (void)hipGetLastError();
  while (choice > 5)
    makes_calls();
}

STALE_CASE(clean_dropped_before_a_switch) {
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

STALE_CASE(clean_dropped_beside_a_destructor) {
  const Guard guard;
  const char text[] = {static_cast<char>(choice), 0};
  (void)hipGetLastError();
  std::puts(text);
}

STALE_CASE(clean_dropped_without_a_cast_beside_a_destructor) {
  const Guard guard;
  hipGetLastError();
}

STALE_CASE(clean_dropped_by_a_void_function) {
  drains();
  sink = 9;
}

STALE_CASE(clean_dropped_for_zero) {
  sink = drains_and_returns_zero();
}

STALE_CASE(clean_dropped_for_minus_one) {
  sink = static_cast<int>(drains_and_returns_minus_one());
}

STALE_CASE(clean_dropped_for_a_truth) {
  sink = drains_and_returns_a_truth();
}

STALE_CASE(clean_dropped_by_the_callers_caller) {
  (void)returns_it_from_deeper();
  sink = 10;
}

APART static hipError_t returns_it_after_other_calls() {
  const hipError_t error = hipGetLastError();
  makes_calls();
  return error;
}

STALE_CASE(clean_dropped_by_the_caller_of_a_helper_that_keeps_it) {
  (void)returns_it_after_other_calls();
  sink = 14;
}

STALE_CASE(stale_used_by_the_caller_of_a_helper_that_keeps_it) {
  sink = returns_it_after_other_calls();
}

APART static hipError_t shows_it_and_returns_it() {
  hipError_t errors[3] = {};
  const hipError_t error = errors[2] = hipGetLastError();
  consume(errors, 3);
  return error;
}

STALE_CASE(stale_shown_by_a_helper_whose_caller_drops_it) {
  (void)shows_it_and_returns_it();
  sink = 15;
}

// With its arguments in the other registers, gcc at -Os pads the seventh with `push rax`.
APART void drains_and_copies(void *to, void *from, size_t width) {
  (void)hipGetLastError();
  if (hipMemcpy2D(to, width, from, width, width, 1, hipMemcpyHostToHost) != hipSuccess)
    std::abort();
}

STALE_CASE(clean_dropped_before_padded_stack_arguments) {
  char bytes[2] = {};
  drains_and_copies(bytes, bytes + 1, 1);
}

STALE_CASE(clean_dropped_through_a_pointer) {
  (void)read_error();
  sink = 11;
}

STALE_CASE(clean_dropped_before_padded_arguments_of_a_library) {
  const int a = choice, b = choice, c = choice;
  (void)hipGetLastError();
  std::printf("%d %d %d %d %d %d\n", a, b, c, a, b, c);
}

APART void takes_seven(int a, int b, int c, int d, int e, int f, int g) {
  sink = a + b + c + d + e + f + g;
}

APART void drains_and_passes(int a, int b, int c, int d) {
  (void)hipGetLastError();
  takes_seven(a, b, c, d, a, b, c);
  sink = 12;
}

STALE_CASE(clean_dropped_before_padded_arguments_of_its_own) {
  drains_and_passes(choice, choice, choice, choice);
}

APART void takes_eight(int a, int b, int c, int d, int e, int f, int g, hipError_t error) {
  sink = a + b + c + d + e + f + g + error;
}

STALE_CASE(stale_used_as_an_eighth_argument) {
  takes_eight(1, 2, 3, 4, 5, 6, 7, hipGetLastError());
}

STALE_CASE(clean_dropped_into_std_ignore) {
  std::ignore = hipGetLastError();
  std::puts("");
}

STALE_CASE(clean_dropped_into_the_second_std_ignore) {
  std::ignore = hipSetDevice(0);
  std::ignore = hipGetLastError();
  std::ignore = hipSetDevice(0);
}

template <class T> static void ignore(const T &) {
}

STALE_CASE(clean_dropped_by_a_function_that_ignores_it) {
  ignore(hipGetLastError());
  makes_calls();
}

STALE_CASE(clean_dropped_into_a_variable_among_others) {
  int before = 0;
  [[maybe_unused]] const auto old = hipGetLastError();
  int after = 0;
  const dim3 grid(1), block(1);
  sink = hipGetDevice(&before) + hipGetDevice(&after) + static_cast<int>(grid.x + block.x);
}

STALE_CASE(clean_dropped_into_a_copy) {
  const hipError_t error = hipGetLastError();
  [[maybe_unused]] const int copy = error;
  makes_calls();
}

STALE_CASE(clean_dropped_into_a_variable_that_is_set_again) {
  hipError_t error = hipSetDevice(0);
  sink = error;
  error = hipGetLastError(); // NOLINT(clang-analyzer-deadcode.DeadStores)
  error = hipSetDevice(0);
  sink = error;
}

STALE_CASE(clean_drained_by_a_loop) {
  while (hipGetLastError() != hipSuccess) {
  }
  makes_calls();
}

STALE_CASE(clean_drained_by_a_loop_with_a_variable) {
  hipError_t error;
  do
    error = hipGetLastError();
  while (error != hipSuccess);
}

STALE_CASE(clean_drained_by_a_loop_that_peeks) {
  while (hipPeekAtLastError() != hipSuccess)
    (void)hipGetLastError();
  makes_calls();
}

// A stack protector would put its check on both sides of the tail call.
__attribute__((no_stack_protector)) static void clean_drained_if_there_is_an_error();
STALE_CASE(clean_drained_if_there_is_an_error) {
  if (hipPeekAtLastError() != hipSuccess)
    (void)hipGetLastError();
}

STALE_CASE(clean_drained_by_a_loop_through_a_pointer) {
  while (read_error() != hipSuccess) {
  }
  makes_calls();
}

STALE_CASE(stale_counted_by_a_loop) {
  int count = 0;
  while (hipGetLastError() != hipSuccess)
    count++;
  sink = count;
}

STALE_CASE(stale_noted_in_a_flag) {
  bool failed = false;
  if (hipGetLastError() != hipSuccess)
    failed = true;
  makes_calls();
  sink = failed;
}

// Two reads that are compared with each other are not stale, but they clear nothing.
STALE_CASE(leak_peeked_twice) {
  const hipError_t before = hipPeekAtLastError();
  sink = hipSetDevice(0);
  const hipError_t after = hipPeekAtLastError();
  if (after != hipSuccess && after != before)
    std::printf("%d\n", after);
}

APART static hipError_t peeks() {
  const hipError_t error = hipPeekAtLastError();
  sink = 13;
  return error;
}

STALE_CASE(leak_peeked_twice_by_a_helper) {
  const hipError_t before = peeks();
  makes_calls();
  sink = peeks() == before;
}

STALE_CASE(clean_peeked_and_then_read) {
  const hipError_t before = hipPeekAtLastError();
  makes_calls();
  if (hipGetLastError() != before)
    makes_calls();
}

STALE_CASE(stale_peeked_twice_and_each_tested) {
  const hipError_t before = hipPeekAtLastError();
  makes_calls();
  const hipError_t after = hipPeekAtLastError();
  if (before != hipSuccess)
    makes_calls();
  sink = after != before;
}

STALE_CASE(clean_drained_if_asked_and_there_is_an_error) {
  if (choice && hipPeekAtLastError() != hipSuccess)
    (void)hipGetLastError();
  sink = hipGetLastError();
}

STALE_CASE(clean_when_the_error_is_accepted) {
  const hipError_t left = hipGetLastError();
  if (left != hipSuccess && left != hipErrorInvalidDevice)
    std::abort();
}

STALE_CASE(stale_when_another_error_is_accepted) {
  const hipError_t left = hipGetLastError();
  if (left != hipSuccess && left != hipErrorOutOfMemory)
    makes_calls();
}

// The error is the second half of 16 bytes, so it is returned in rdx.
struct Written {
  size_t bytes;
  hipError_t error;
};

APART Written writes() {
  return {static_cast<size_t>(choice), hipGetLastError()};
}

STALE_CASE(stale_used_as_the_second_half_of_a_structure) {
  sink = writes().error != hipSuccess;
}

STALE_CASE(clean_dropped_as_the_second_half_of_a_structure) {
  sink = static_cast<int>(writes().bytes);
}
