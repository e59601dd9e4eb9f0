#include "cli/run/commands/compare/differences.h"

#include "cli/message.h"
#include "cli/output/finding_text.h"
#include "cli/text.h"

struct difference_search {
  const struct pair *pair;
  GPtrArray *candidates; // the findings that can change what a program does
  GArray *found;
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

static void explain_by_clues(const struct difference_search *search, struct explained_difference *explained,
                             struct clues clues) {
  GPtrArray *causes = explained->difference.causes;
  explained->fit = FIT_NONE;
  for (unsigned i = 0; i < search->candidates->len; i++) {
    const struct finding *finding = search->candidates->pdata[i];
    clues.hides_program = clues.command && !is_in_some_command(finding, search->pair->trials[1]->tests);
    enum fit fit = fit_of(finding, &clues);
    if (fit > explained->fit)
      g_ptr_array_set_size(causes, 0);
    if (fit >= explained->fit && fit > FIT_NONE) {
      explained->fit = fit;
      g_ptr_array_add(causes, (void *)finding);
    }
  }
}

// The result holds until the next is added.
static struct explained_difference *add_difference(struct difference_search *search,
                                                   struct difference difference) {
  if (difference.within)
    difference.text = intern_printf("in %s, %s", difference.within, difference.text);
  difference.causes = g_ptr_array_new();
  g_array_append_vals(search->found, &(struct explained_difference){difference, FIT_NOT_SOUGHT}, 1);
  return &g_array_index(search->found, struct explained_difference, search->found->len - 1);
}

// The tests of the two runs, or those inside one test of CTest's.
struct test_lists {
  const struct outcomes *one, *other;
  const char *within;
  char **command;
};

// Passes over a sound test that one run lacks, as one crash can keep a thousand of those from running, and
// returns how many there are.
static size_t compare_named_tests(struct difference_search *search, struct test_lists lists) {
  const char *const *sides = search->pair->names;
  g_autoptr(GPtrArray) names = outcomes_differing(lists.one, lists.other);
  size_t one_sided = 0;
  for (unsigned i = 0; i < names->len; i++) {
    const char *name = intern(names->pdata[i]);
    const struct test *one = outcomes_find(lists.one, name), *other = outcomes_find(lists.other, name);
    enum outcome before = outcome_of(one), after = outcome_of(other);
    if (MIN(before, after) == OUTCOME_ABSENT && MAX(before, after) < OUTCOME_FAILED) {
      one_sided++;
      continue;
    }
    const char *text = intern_printf("%s %s %s and %s %s", name, outcome_verb(before), sides[0],
                                     outcome_verb(after), sides[1]);
    char **command = other->command ? other->command : one->command;
    g_autoptr(GPtrArray) inner_names = outcomes_differing(one->inner, other->inner);
    if (!command)
      g_ptr_array_add(inner_names, (void *)name);
    explain_by_clues(
        search,
        add_difference(
            search,
            (struct difference){name, lists.within, {outcome_word(before), outcome_word(after)}, text, NULL}),
        (struct clues){.names = inner_names, .command = command ? command : lists.command});
  }
  return one_sided;
}

// A quiet framework names only the tests that fail.
static void compare_totals(struct difference_search *search, struct test_lists lists) {
  const char *const *sides = search->pair->names;
  g_autoptr(GPtrArray) no_names = g_ptr_array_new();
  for (enum outcome outcome = OUTCOME_SKIPPED; outcome >= OUTCOME_PASSED; outcome--) {
    size_t before = outcomes_count(lists.one, outcome), after = outcomes_count(lists.other, outcome);
    if (before == after)
      continue;
    const char *word = outcome_word(outcome);
    struct difference difference = {
        .within = lists.within,
        .outcomes = {intern_printf("%zu %s", before, word), intern_printf("%zu %s", after, word)},
        .text = intern_printf("%zu test%s %s %s and %zu %s; the framework does not say which", before,
                              plural(before), word, sides[0], after, sides[1])};
    explain_by_clues(search, add_difference(search, difference),
                     (struct clues){.names = no_names, .command = lists.command});
    return;
  }
}

// A test of CTest's may end alike in both runs, while those in its program do not.
static void compare_inner_tests(struct difference_search *search, const struct test *one,
                                const struct test *other) {
  if (!one->inner || !other->inner || outcome_of(one) != outcome_of(other))
    return;
  struct test_lists lists = {one->inner, other->inner, intern(one->name), other->command};
  unsigned before = search->found->len;
  compare_named_tests(search, lists);
  if (search->found->len == before)
    compare_totals(search, lists);
}

static void compare_endings(struct difference_search *search, bool needs_cause) {
  const struct pair *pair = search->pair;
  const char *before = trial_describe(pair->trials[0]), *after = trial_describe(pair->trials[1]);
  if (before == after)
    return;
  const char *text = intern_printf("the command ends with %s %s and with %s %s", before, pair->names[0],
                                   after, pair->names[1]);
  struct explained_difference *explained =
      add_difference(search, (struct difference){.outcomes = {before, after}, .text = text});
  for (unsigned i = 0; needs_cause && i < search->candidates->len; i++)
    g_ptr_array_add(explained->difference.causes, search->candidates->pdata[i]);
  if (needs_cause)
    explained->fit = search->candidates->len ? FIT_COMMAND : FIT_NONE;
}

static void clear_difference(void *explained) {
  g_ptr_array_unref(((struct explained_difference *)explained)->difference.causes);
}

GArray *find_differences(const struct pair *pair, struct report *report) {
  g_autoptr(GPtrArray) candidates = g_ptr_array_new();
  const GPtrArray *findings = report_findings(report);
  for (unsigned i = 0; i < findings->len; i++)
    if (finding_changes_a_read(findings->pdata[i]) ||
        (pair->are_runtimes && finding_depends_on_release(findings->pdata[i])))
      g_ptr_array_add(candidates, findings->pdata[i]);
  struct difference_search search = {pair, candidates,
                                     g_array_new(false, false, sizeof(struct explained_difference))};
  g_array_set_clear_func(search.found, clear_difference);

  struct test_lists lists = {.one = pair->trials[0]->tests, .other = pair->trials[1]->tests};
  size_t one_sided = compare_named_tests(&search, lists);
  for (unsigned i = 0; i < lists.one->tests->len; i++) {
    const struct test *test = lists.one->tests->pdata[i];
    compare_inner_tests(&search, test, outcomes_find(lists.other, test->name));
  }
  if (!search.found->len && !one_sided)
    compare_totals(&search, lists);
  bool ending_needs_cause = search.found->len == 0;
  if (one_sided) {
    const char *text = intern_printf("%zu test%s ran %s only", one_sided, plural(one_sided),
                                     pair->are_runtimes ? "on one runtime" : "under one rule");
    add_difference(&search,
                   (struct difference){.outcomes = {intern_printf("%zu tests", outcomes_total(lists.one)),
                                                    intern_printf("%zu tests", outcomes_total(lists.other))},
                                       .text = text});
  }
  compare_endings(&search, ending_needs_cause);
  return search.found;
}

static const struct explained_difference *difference_at(const GArray *differences, unsigned index) {
  return &g_array_index(differences, struct explained_difference, index);
}

bool is_any_explained(const GArray *differences) {
  for (unsigned i = 0; i < differences->len; i++)
    if (difference_at(differences, i)->fit > FIT_POSSIBLE)
      return true;
  return false;
}

static bool has_difference(const GArray *differences, const char *text) {
  for (unsigned i = 0; i < differences->len; i++)
    if (difference_at(differences, i)->difference.text == text)
      return true;
  return false;
}

static void note_single(const struct explained_difference *explained) {
  say("note: in only one of two pairs of runs, and so no difference: %s", explained->difference.text);
}

void keep_repeated_differences(GArray *differences, const GArray *earlier) {
  for (unsigned i = 0; i < earlier->len; i++)
    if (!has_difference(differences, difference_at(earlier, i)->difference.text))
      note_single(difference_at(earlier, i));
  for (unsigned i = 0; i < differences->len;) {
    const struct explained_difference *explained = difference_at(differences, i);
    if (explained->fit > FIT_POSSIBLE || has_difference(earlier, explained->difference.text)) {
      i++;
    } else {
      note_single(explained);
      g_array_remove_index(differences, i);
    }
  }
}

void print_differences(const GArray *differences, bool were_repeated, struct report *report) {
  g_autoptr(GHashTable) shown_for = g_hash_table_new(NULL, NULL); // from a finding to a test's name
  for (unsigned i = 0; i < differences->len; i++) {
    const struct difference *difference = &difference_at(differences, i)->difference;
    const GPtrArray *causes = difference->causes;
    enum fit fit = difference_at(differences, i)->fit;
    say("differs: %s", difference->text);
    if (fit == FIT_NONE)
      print_line(stderr, were_repeated ? "  no finding explains this, but it happened in both pairs of runs"
                                       : "  possibly flaky: no finding explains this");
    else if (fit == FIT_POSSIBLE)
      print_line(stderr, "  no finding names this test, but %s may have occurred in it:",
                 causes->len == 1 ? "this one" : "these");
    const char *name = difference->test     ? difference->test
                       : difference->within ? difference->within
                                            : "the command";
    for (unsigned j = 0; j < causes->len; j++) {
      const char *earlier = g_hash_table_lookup(shown_for, causes->pdata[j]);
      if (earlier) {
        print_line(stderr, "  explained by the finding shown for %s", earlier);
        continue;
      }
      finding_print(causes->pdata[j], stderr);
      report_leave_out(report, causes->pdata[j]);
      g_hash_table_insert(shown_for, causes->pdata[j], (void *)name);
    }
  }
}
