// The outcomes of one run's tests. Most frameworks name only the tests that fail, and count the others.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// From best to worst.
enum outcome {
  OUTCOME_ABSENT,
  OUTCOME_UNLISTED, // it was passed or skipped, and the framework did not say which
  OUTCOME_PASSED,
  OUTCOME_SKIPPED,
  OUTCOME_FAILED,
  OUTCOME_TIMED_OUT,
  OUTCOME_CRASHED,
  OUTCOME_COUNT
};

struct test {
  char *name;
  enum outcome worst; // a name can occur more than once: in repeats, ranks or several programs
  int unfinished;
  // For a test of CTest's, after outcomes_finish:
  char **command;         // each word as a real path if it is one, else as a file name
  struct outcomes *inner; // the tests in its output
};

struct outcomes {
  GPtrArray *tests; // those that were named, in the order of their first appearance
  GHashTable *by_name;
  bool saw_framework;
  // Only sums, as the lines of processes that run at once come in any order.
  size_t listed[OUTCOME_COUNT], totals[OUTCOME_COUNT];
  uint64_t seed_sum; // of the seeds by which processes have shuffled their tests
  size_t seed_count;
  GPtrArray *ctest_folders;
  GString *output, *errors; // the unfinished lines of stdout and stderr
  GPtrArray *parser_states; // one for each framework
};

struct outcomes *outcomes_new(void);
void outcomes_free(struct outcomes *outcomes);

// For the frameworks: a test by name, and the number of all that one process ran with one outcome.
struct test *outcomes_add(struct outcomes *outcomes, const char *name, enum outcome outcome);
void outcomes_add_total(struct outcomes *outcomes, enum outcome outcome, size_t total);
// The totals in a text such as "2 failed, 1 passed".
void outcomes_add_totals(struct outcomes *outcomes, const char *text);

// The seed that follows `announcement` in the line, if that is there.
void outcomes_add_seed(struct outcomes *outcomes, const char *line, const char *announcement);

// The whole match of a regular expression and its groups, or NULL; for g_strfreev. `pattern` is a literal.
char **match(const char *pattern, const char *text);

// Never NULL. A test that was not named has the outcome of those that were only counted, or OUTCOME_ABSENT.
const struct test *outcomes_find(const struct outcomes *outcomes, const char *name);
enum outcome outcome_of(const struct test *test);

// These include the tests that were only counted.
size_t outcomes_count(const struct outcomes *outcomes, enum outcome outcome);
size_t outcomes_total(const struct outcomes *outcomes);

// Whether a framework ran, and found no test to run.
bool outcomes_ran_no_test(const struct outcomes *outcomes);

// The names whose outcomes differ, which the two still own; either may be NULL. The caller frees the array.
GPtrArray *outcomes_differing(const struct outcomes *one, const struct outcomes *other);

// Whether a process may have run its tests in another order in one than in the other. Either may be NULL.
bool outcomes_differ_in_order(const struct outcomes *one, const struct outcomes *other);

// "passes", "fails" and so on.
const char *outcome_verb(enum outcome outcome);
// "passed", "failed" and so on.
const char *outcome_word(enum outcome outcome);
