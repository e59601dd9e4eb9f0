#include "cli/run/commands/compare/differences.h"

#include <string.h>

#include "cli/message.h"
#include "cli/output/finding_text.h"
#include "cli/text.h"

struct comparison {
  const struct pair *pair;
  struct report *report;
  GPtrArray *causes;        // the findings that can change what a program does
  GHashTable *printed_with; // from a finding to the name of the first test that it explained
};

// A test's command may start with a wrapper, so any word of it can be the program.
static bool occurred_in_command(const struct finding *finding, char **command) {
  for (char **word = command; word && *word; word++)
    if (finding_involves_program(finding, *word))
      return true;
  return false;
}

static bool occurred_in_tests(const struct finding *finding, const GPtrArray *names) {
  for (unsigned i = 0; i < names->len; i++)
    if (finding_involves_test(finding, names->pdata[i]))
      return true;
  return false;
}

// From worst to best.
enum fit { FIT_NONE, FIT_POSSIBLE, FIT_PROGRAM, FIT_TEST, FIT_TEST_AND_PROGRAM };

// What is known of a test that differs: the names that its framework gave, and under CTest its command.
struct clues {
  GPtrArray *names;
  char **command;
  bool hides_program; // no finding's program is in any test's command, as scripts start them
};

static enum fit fit_of(const struct finding *finding, const struct clues *clues) {
  bool in_program = occurred_in_command(finding, clues->command);
  if (occurred_in_tests(finding, clues->names))
    return in_program ? FIT_TEST_AND_PROGRAM : FIT_TEST;
  if (clues->names->len == 0 && in_program)
    return FIT_PROGRAM;
  bool could_be_here = in_program || !clues->command || clues->hides_program;
  return could_be_here && (finding->has_unnamed_reader || clues->names->len == 0) ? FIT_POSSIBLE : FIT_NONE;
}

static bool is_in_some_command(const struct finding *finding, const struct outcomes *outcomes) {
  for (unsigned i = 0; i < outcomes->tests->len; i++)
    if (occurred_in_command(finding, ((const struct test *)outcomes->tests->pdata[i])->command))
      return true;
  return false;
}

static void print_causes(struct comparison *comparison, const GPtrArray *causes, const char *name,
                         bool is_sure) {
  if (causes->len == 0)
    print_line(stderr, "  possibly flaky: no finding explains this");
  else if (!is_sure)
    print_line(stderr, "  no finding names this test, but %s may have occurred in it:",
               causes->len == 1 ? "this one" : "these");
  for (unsigned i = 0; i < causes->len; i++) {
    const char *earlier = g_hash_table_lookup(comparison->printed_with, causes->pdata[i]);
    if (earlier) {
      print_line(stderr, "  explained by the finding shown for %s", earlier);
    } else {
      finding_print(causes->pdata[i], stderr);
      report_leave_out(comparison->report, causes->pdata[i]);
      g_hash_table_insert(comparison->printed_with, causes->pdata[i], (void *)name);
    }
  }
}

static void explain_test(struct comparison *comparison, const char *name, const struct test *one,
                         const struct test *other) {
  g_autoptr(GPtrArray) names = outcomes_differing(one->inner, other->inner);
  struct clues clues = {.names = names, .command = other->command ? other->command : one->command};
  if (!clues.command)
    g_ptr_array_add(names, (void *)name);

  g_autoptr(GPtrArray) causes = g_ptr_array_new();
  enum fit best = FIT_POSSIBLE;
  for (unsigned i = 0; i < comparison->causes->len; i++) {
    const struct finding *finding = comparison->causes->pdata[i];
    clues.hides_program = clues.command && !is_in_some_command(finding, comparison->pair->trials[1]->tests);
    enum fit fit = fit_of(finding, &clues);
    if (fit > best)
      g_ptr_array_set_size(causes, 0);
    if (fit >= best) {
      best = fit;
      g_ptr_array_add(causes, (void *)finding);
    }
  }
  print_causes(comparison, causes, name, best > FIT_POSSIBLE);
}

// False for a sound test that one run lacks, as one crash can keep a thousand of those from running.
static bool print_difference(const struct pair *pair, const struct outcomes *one,
                             const struct outcomes *other, const char *within, const char *name) {
  enum outcome before = outcome_of(outcomes_find(one, name)), after = outcome_of(outcomes_find(other, name));
  if (MIN(before, after) == OUTCOME_ABSENT && MAX(before, after) < OUTCOME_FAILED)
    return false;
  say("differs: %s%s %s %s and %s %s", within, name, outcome_verb(before), pair->names[0],
      outcome_verb(after), pair->names[1]);
  return true;
}

// Returns how many differ.
static size_t print_test_differences(struct comparison *comparison) {
  const struct pair *pair = comparison->pair;
  const struct outcomes *one = pair->trials[0]->tests, *other = pair->trials[1]->tests;
  g_autoptr(GPtrArray) names = outcomes_differing(one, other);
  size_t cut_off = 0;
  for (unsigned i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    if (print_difference(pair, one, other, "", name))
      explain_test(comparison, name, outcomes_find(one, name), outcomes_find(other, name));
    else
      cut_off++;
  }
  if (cut_off > 0)
    say("differs: %zu test%s ran %s only", cut_off, plural(cut_off),
        pair->are_runtimes ? "on one runtime" : "under one rule");
  return names->len;
}

// A quiet framework names only the tests that fail. Returns whether the totals differ.
static bool print_total_differences(const struct pair *pair, const struct outcomes *one,
                                    const struct outcomes *other, const char *within) {
  for (enum outcome outcome = OUTCOME_SKIPPED; outcome >= OUTCOME_PASSED; outcome--) {
    size_t before = outcomes_count(one, outcome), after = outcomes_count(other, outcome);
    if (before != after) {
      say("differs: %s%zu test%s %s %s and %zu %s; the framework does not say which", within, before,
          plural(before), outcome == OUTCOME_SKIPPED ? "skipped" : "passed", pair->names[0], after,
          pair->names[1]);
      return true;
    }
  }
  return false;
}

// A test of CTest's may end alike in both runs, while those in its program do not. Returns whether they
// differ.
static bool print_inner_differences(struct comparison *comparison, const struct test *one,
                                    const struct test *other) {
  if (!one->inner || !other->inner || outcome_of(one) != outcome_of(other))
    return false;
  g_autoptr(GPtrArray) names = outcomes_differing(one->inner, other->inner);
  g_autofree char *within = g_strdup_printf("in %s, ", one->name);
  bool differ = false;
  for (unsigned i = 0; i < names->len; i++)
    differ |= print_difference(comparison->pair, one->inner, other->inner, within, names->pdata[i]);
  differ = differ || print_total_differences(comparison->pair, one->inner, other->inner, within);
  if (differ)
    explain_test(comparison, one->name, one, other);
  return differ;
}

static bool print_all(struct comparison *comparison) {
  const struct pair *pair = comparison->pair;
  const struct outcomes *one = pair->trials[0]->tests, *other = pair->trials[1]->tests;
  bool tests_differ = print_test_differences(comparison) > 0;
  for (unsigned i = 0; i < one->tests->len; i++) {
    const struct test *test = one->tests->pdata[i];
    tests_differ |= print_inner_differences(comparison, test, outcomes_find(other, test->name));
  }
  bool totals_differ = !tests_differ && print_total_differences(pair, one, other, "");
  g_autofree char *before = trial_describe(pair->trials[0]);
  g_autofree char *after = trial_describe(pair->trials[1]);
  bool ends_differ = strcmp(before, after) != 0;
  if (ends_differ)
    say("differs: the command ends with %s %s and with %s %s", before, pair->names[0], after, pair->names[1]);
  if (!tests_differ && (totals_differ || ends_differ))
    print_causes(comparison, comparison->causes, "the command", true);
  return !tests_differ && !totals_differ && !ends_differ;
}

bool print_differences(const struct pair *pair, struct report *report) {
  g_autoptr(GPtrArray) causes = g_ptr_array_new();
  g_autoptr(GHashTable) printed_with = g_hash_table_new(NULL, NULL);
  const GPtrArray *findings = report_findings(report);
  for (unsigned i = 0; i < findings->len; i++) {
    const struct finding *finding = findings->pdata[i];
    if (finding_changes_a_read(finding) || (pair->are_runtimes && finding_depends_on_release(finding)))
      g_ptr_array_add(causes, (void *)finding);
  }
  return print_all(&(struct comparison){pair, report, causes, printed_with});
}
