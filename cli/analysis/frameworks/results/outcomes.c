#include "cli/analysis/frameworks/results/outcomes.h"

#include "cli/numbers.h"

#include <stdlib.h>
#include <string.h>

static void free_test(void *data) {
  struct test *test = data;
  g_clear_pointer(&test->inner, outcomes_free);
  g_strfreev(test->command);
  g_free(test->name);
  g_free(test);
}

struct outcomes *outcomes_new(void) {
  struct outcomes *outcomes = g_new(struct outcomes, 1);
  *outcomes = (struct outcomes){.tests = g_ptr_array_new_with_free_func(free_test),
                                .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                                .ctest_folders = g_ptr_array_new_with_free_func(g_free),
                                .output = g_string_new(NULL),
                                .errors = g_string_new(NULL),
                                .parser_states = g_ptr_array_new_with_free_func(g_free)};
  return outcomes;
}

void outcomes_free(struct outcomes *outcomes) {
  g_hash_table_unref(outcomes->by_name);
  g_ptr_array_unref(outcomes->tests);
  g_ptr_array_unref(outcomes->ctest_folders);
  g_string_free(outcomes->output, true);
  g_string_free(outcomes->errors, true);
  g_ptr_array_unref(outcomes->parser_states);
  g_free(outcomes);
}

struct test *outcomes_add(struct outcomes *outcomes, const char *name, enum outcome outcome) {
  struct test *test = g_hash_table_lookup(outcomes->by_name, name);
  if (!test) {
    test = g_new0(struct test, 1);
    test->name = g_strdup(name);
    g_ptr_array_add(outcomes->tests, test);
    g_hash_table_insert(outcomes->by_name, test->name, test);
  }
  test->worst = MAX(test->worst, outcome);
  outcomes->listed[outcome]++;
  outcomes->saw_framework = true;
  return test;
}

void outcomes_add_total(struct outcomes *outcomes, enum outcome outcome, size_t total) {
  outcomes->totals[outcome] = add_counts(outcomes->totals[outcome], total);
  outcomes->saw_framework = true;
}

static size_t number_before(const char *text, const char *word) {
  const char *at = strstr(text, word);
  while (at && at > text && g_ascii_isdigit(at[-1]))
    at--;
  return at ? strtoull(at, NULL, 10) : 0;
}

void outcomes_add_totals(struct outcomes *outcomes, const char *text) {
  outcomes_add_total(outcomes, OUTCOME_PASSED,
                     number_before(text, " passed") + number_before(text, " xpassed"));
  outcomes_add_total(outcomes, OUTCOME_SKIPPED,
                     number_before(text, " skipped") + number_before(text, " xfailed"));
  outcomes_add_total(outcomes, OUTCOME_FAILED,
                     number_before(text, " failed") + number_before(text, " error"));
}

void outcomes_add_seed(struct outcomes *outcomes, const char *line, const char *announcement) {
  const char *found = strstr(line, announcement);
  if (found) {
    outcomes->seed_sum += strtoull(found + strlen(announcement), NULL, 10);
    outcomes->seed_count++;
  }
}

static size_t count_unlisted(const struct outcomes *outcomes, enum outcome outcome) {
  return outcomes->totals[outcome] - MIN(outcomes->listed[outcome], outcomes->totals[outcome]);
}

char **match(const char *pattern, const char *text) {
  static GHashTable *compiled;
  if (!compiled)
    compiled = g_hash_table_new(NULL, NULL);
  if (!g_hash_table_contains(compiled, pattern))
    g_hash_table_insert(compiled, (void *)pattern, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
  g_autoptr(GMatchInfo) found = NULL;
  return g_regex_match(g_hash_table_lookup(compiled, pattern), text, 0, &found)
             ? g_match_info_fetch_all(found)
             : NULL;
}

const struct test *outcomes_find(const struct outcomes *outcomes, const char *name) {
  static const struct test absent = {.worst = OUTCOME_ABSENT}, unlisted = {.worst = OUTCOME_UNLISTED},
                           passed = {.worst = OUTCOME_PASSED}, skipped = {.worst = OUTCOME_SKIPPED};
  const struct test *test = outcomes ? g_hash_table_lookup(outcomes->by_name, name) : &absent;
  if (test)
    return test;
  bool some_passed = count_unlisted(outcomes, OUTCOME_PASSED),
       some_skipped = count_unlisted(outcomes, OUTCOME_SKIPPED);
  if (count_unlisted(outcomes, OUTCOME_FAILED) || !(some_passed || some_skipped))
    return &absent;
  return !some_skipped ? &passed : !some_passed ? &skipped : &unlisted;
}

enum outcome outcome_of(const struct test *test) {
  return test->unfinished > 0 ? OUTCOME_CRASHED : test->worst;
}

size_t outcomes_count(const struct outcomes *outcomes, enum outcome outcome) {
  size_t count = count_unlisted(outcomes, outcome);
  for (unsigned i = 0; i < outcomes->tests->len; i++)
    count += outcome_of(outcomes->tests->pdata[i]) == outcome;
  return count;
}

size_t outcomes_total(const struct outcomes *outcomes) {
  size_t total = outcomes->tests->len;
  for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
    total = add_counts(total, count_unlisted(outcomes, outcome));
  return total;
}

bool outcomes_ran_no_test(const struct outcomes *outcomes) {
  return outcomes->saw_framework && outcomes_total(outcomes) == 0;
}

static bool differs_in(const struct test *named, const struct outcomes *other) {
  enum outcome there = outcome_of(outcomes_find(other, named->name));
  return there == OUTCOME_UNLISTED ? outcome_of(named) >= OUTCOME_FAILED : outcome_of(named) != there;
}

GPtrArray *outcomes_differing(const struct outcomes *one, const struct outcomes *other) {
  GPtrArray *names = g_ptr_array_new();
  for (unsigned i = 0; one && i < one->tests->len; i++) {
    const struct test *test = one->tests->pdata[i];
    if (differs_in(test, other))
      g_ptr_array_add(names, test->name);
  }
  for (unsigned i = 0; other && i < other->tests->len; i++) {
    const struct test *test = other->tests->pdata[i];
    if (!outcomes_find(one, test->name)->name && differs_in(test, one))
      g_ptr_array_add(names, test->name);
  }
  return names;
}

bool outcomes_differ_in_order(const struct outcomes *one, const struct outcomes *other) {
  return one && other && one->seed_sum != other->seed_sum && outcomes_total(one) > one->seed_count;
}

static const struct {
  const char *word, *verb;
} outcome_names[OUTCOME_COUNT] = {
    [OUTCOME_ABSENT] = {"absent", "is not listed"},
    [OUTCOME_UNLISTED] = {"not-failed", "does not fail"},
    [OUTCOME_PASSED] = {"passed", "passes"},
    [OUTCOME_SKIPPED] = {"skipped", "is skipped"},
    [OUTCOME_FAILED] = {"failed", "fails"},
    [OUTCOME_TIMED_OUT] = {"timed-out", "times out"},
    [OUTCOME_CRASHED] = {"unfinished", "does not finish"},
};

const char *outcome_verb(enum outcome outcome) {
  return outcome_names[outcome].verb;
}

const char *outcome_word(enum outcome outcome) {
  return outcome_names[outcome].word;
}
