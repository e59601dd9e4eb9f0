// The engine's answers for the functions of functions.S, which it reads from this very program.
#include "cli/analysis/flow/comparison.h"
#include "cli/analysis/flow/flow.h"

#include "tests/unit/unit.h"

extern const char __executable_start[], overwritten[], stored[], passed[], accepts_two[], loops[], counts[],
    guards[], pairs[], second_of_pair[], lies_above_an_object[], jumps_anywhere[], returns_in_rdx[],
    takes_rax[], takes_rdx[], writes_output[], ignores_output[], drains_at_once[], drains_after_a_check[];

static struct code_address address_of(const char *label) {
  static struct program *program;
  if (!program)
    program = program_of_code(code_new(binary_open("/proc/self/exe")));
  bool is_fixed = binary_is_at_fixed_address(code_binary(program->code));
  return (struct code_address){program, (uintptr_t)label - (is_fixed ? 0 : (uintptr_t)__executable_start)};
}

// It holds until the next call. `caller` may be NULL.
static struct call_chain chain_of(enum callee_kind origin, const char *label, const char *caller) {
  static struct code_address frames[2];
  frames[0] = address_of(label);
  frames[1] = address_of(caller ? caller : label);
  return (struct call_chain){frames, caller ? 2 : 1, origin};
}

static enum use use_at(const char *label, const char *caller, int error) {
  return compare_results(chain_of(CALLEE_READS, label, caller), error, 0, false).use;
}

TEST(a_use_has_its_reason_and_its_instruction) {
  assert_int_equal(use_at(overwritten, NULL, 1), USE_DROPPED);
  assert_int_equal(use_at(stored, NULL, 1), USE_USED);
  struct comparison found = compare_results(chain_of(CALLEE_READS, passed, NULL), 1, 0, false);
  assert_int_equal(found.use, USE_USED);
  assert_string_equal(found.reason, "is passed to putchar");
  assert_in_range(found.where.address - address_of(passed).address, 2, 6);
}

TEST(a_code_that_is_accepted_is_dropped) {
  assert_int_equal(use_at(accepts_two, NULL, 2), USE_DROPPED);
  assert_int_equal(use_at(accepts_two, NULL, 1), USE_USED);
}

TEST(a_counter_of_coverage_is_no_variable) {
  assert_int_equal(use_at(loops, NULL, 1), USE_DROPPED);
  assert_int_equal(use_at(counts, NULL, 1), USE_USED);
}

TEST(a_peek_can_guard_a_drain_or_start_a_pair) {
  struct comparison guard = compare_results(chain_of(CALLEE_PEEKS, guards, NULL), 1, 0, false);
  assert_true(guard.use == USE_DROPPED && guard.clears);
  struct comparison pair = compare_results(chain_of(CALLEE_PEEKS, pairs, NULL), 1, 0, false);
  assert_true(pair.use == USE_DROPPED && !pair.clears);
  assert_int_equal(pair.paired[0].address, address_of(second_of_pair).address);
}

TEST(what_cannot_be_followed_is_unknown) {
  assert_int_equal(use_at(lies_above_an_object, NULL, 1), USE_UNKNOWN);
  assert_int_equal(use_at(jumps_anywhere, NULL, 1), USE_UNKNOWN);
}

TEST(the_caller_decides_about_what_it_is_given) {
  assert_int_equal(use_at(returns_in_rdx, NULL, 1), USE_NO_EVIDENCE);
  assert_int_equal(use_at(returns_in_rdx, takes_rax, 1), USE_DROPPED);
  assert_int_equal(use_at(returns_in_rdx, takes_rdx, 1), USE_USED);
  assert_int_equal(use_at(writes_output, NULL, 1), USE_USED);
  assert_int_equal(use_at(writes_output, ignores_output, 1), USE_DROPPED);
}

static bool is_drained(const char *label) {
  struct clean_up clean_up = flow_clean_up(chain_of(CALLEE_RUNTIME, label, NULL), 1);
  g_array_unref(clean_up.other_calls);
  return clean_up.drains;
}

TEST(a_drain_is_at_once_unless_a_call_is_checked_first) {
  assert_true(is_drained(drains_at_once));
  assert_false(is_drained(drains_after_a_check));
}

TEST(a_program_stops_on_some_codes) {
  assert_int_equal(flow_ending(chain_of(CALLEE_READS, accepts_two, NULL), 1), ENDING_STOPS);
  assert_int_equal(flow_ending(chain_of(CALLEE_READS, accepts_two, NULL), 2), ENDING_GOES_ON);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_use_has_its_reason_and_its_instruction),
                                     cmocka_unit_test(a_code_that_is_accepted_is_dropped),
                                     cmocka_unit_test(a_counter_of_coverage_is_no_variable),
                                     cmocka_unit_test(a_peek_can_guard_a_drain_or_start_a_pair),
                                     cmocka_unit_test(what_cannot_be_followed_is_unknown),
                                     cmocka_unit_test(the_caller_decides_about_what_it_is_given),
                                     cmocka_unit_test(a_drain_is_at_once_unless_a_call_is_checked_first),
                                     cmocka_unit_test(a_program_stops_on_some_codes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
