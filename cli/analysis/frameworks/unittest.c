// Python's unittest. Its own frames, which call a test's methods, are on the Python stack.
#include "cli/analysis/binary/source_files.h"
#include "cli/analysis/frameworks/framework.h"
#include "cli/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINES_SEARCHED = 1000000 };

static const char *last_part(const char *dotted) {
  const char *dot = strrchr(dotted, '.');
  return dot ? dot + 1 : dotted;
}

// Python 3.10 keeps no qualified name with its code, so the class is the last one above the line.
static char *class_in_source(const struct script_frame *frame) {
  static const char keyword[] = "class ";
  for (int line = MIN(frame->line, MAX_LINES_SEARCHED); line > 0; line--) {
    const char *text = source_files_line(frame->file, line);
    if (text && g_str_has_prefix(text, keyword))
      return g_strndup(text + strlen(keyword), strcspn(text + strlen(keyword), "(: \r"));
  }
  return NULL;
}

static const char *name_of(const struct script_frame *frame, bool is_test) {
  const char *method = last_part(frame->function);
  g_autofree char *class = method > frame->function ? g_strndup(frame->function, method - 1 - frame->function)
                                                    : class_in_source(frame);
  if (!class)
    return is_test ? intern(method) : NULL;
  return intern_printf("%s.%s", last_part(class), is_test ? method : "*");
}

// Decorators may lie between unittest and the method, which is the outermost frame with such a name.
static const char *test_of_script(const struct call_stack *stack) {
  bool is_under_unittest = false;
  for (size_t i = stack->script->len; i-- > 0;) {
    const struct script_frame *frame = &g_array_index(stack->script, struct script_frame, i);
    const char *method = last_part(frame->function);
    bool is_test = g_str_has_prefix(method, "test") || g_str_equal(method, "runTest");
    if (g_str_has_suffix(frame->file, "/unittest/case.py") ||
        g_str_has_suffix(frame->file, "/unittest/suite.py"))
      is_under_unittest = true;
    else if (is_under_unittest &&
             (is_test || g_str_has_prefix(method, "setUp") || g_str_has_prefix(method, "tearDown")))
      return g_str_has_suffix(method, "Module") ? NULL : name_of(frame, is_test);
  }
  return NULL;
}

// The stack names the class that defines a method, and the output the one that runs it, which may be derived.
static bool is_instance(const char *printed, const char *test) {
  g_auto(GStrv) actual = match("^[\\w.]+\\.(\\w+)\\.(\\w+)$", printed);
  if (!actual)
    return false;
  g_autofree char *whole_class = g_strconcat(actual[1], ".*", NULL);
  return g_str_equal(test, whole_class) || g_str_equal(last_part(test), actual[2]);
}

// "test_b (module.Class)", where Python 3.11 and later repeat the method after the class.
#define TEST "(\\w+) \\(([\\w.]+?)(?:\\.\\1)?\\)"

static void add_test(struct outcomes *outcomes, char **found, enum outcome outcome) {
  g_autofree char *name = g_strconcat(found[2], ".", found[1], NULL);
  outcomes_add(outcomes, name, outcome);
}

static size_t number_after(const char *line, const char *word) {
  const char *at = strstr(line, word);
  return at ? strtoull(at + strlen(word), NULL, 10) : 0;
}

static void read_totals(struct outcomes *outcomes, size_t ran, const char *verdict) {
  size_t skipped = number_after(verdict, "skipped=") + number_after(verdict, "expected failures=");
  size_t failed = number_after(verdict, "(failures=") + number_after(verdict, "errors=");
  outcomes_add_total(outcomes, OUTCOME_SKIPPED, skipped);
  outcomes_add_total(outcomes, OUTCOME_FAILED, failed);
  outcomes_add_total(outcomes, OUTCOME_PASSED, ran - MIN(ran, skipped + failed));
}

// The number of tests stands some lines above the verdict.
struct unittest_summary {
  bool awaits_verdict;
  size_t ran;
};

static bool read_line(struct outcomes *outcomes, void *state, const char *line) {
  struct unittest_summary *summary = state;
  if (summary->awaits_verdict && (g_str_has_prefix(line, "OK") || g_str_has_prefix(line, "FAILED (") ||
                                  g_str_has_prefix(line, "NO TESTS RAN"))) {
    read_totals(outcomes, summary->ran, line);
    summary->awaits_verdict = false;
    return true;
  }
  bool names_test = strstr(line, " (");
  g_auto(GStrv) ran = g_str_has_prefix(line, "Ran ") ? match("^Ran (\\d+) tests? in [\\d.]+s$", line) : NULL;
  g_auto(GStrv) failed = names_test ? match("^(?:FAIL|ERROR|UNEXPECTED SUCCESS): " TEST, line) : NULL;
  g_auto(GStrv) verbose =
      names_test ? match("^" TEST " \\.\\.\\. (ok$|skipped |expected failure$)", line) : NULL;
  if (ran)
    *summary = (struct unittest_summary){true, strtoull(ran[1], NULL, 10)};
  else if (failed)
    add_test(outcomes, failed, OUTCOME_FAILED);
  else if (verbose)
    add_test(outcomes, verbose, g_str_equal(verbose[3], "ok") ? OUTCOME_PASSED : OUTCOME_SKIPPED);
  return ran || failed || verbose;
}

const struct framework unittest = {
    .packages = (const char *const[]){"unittest", NULL},
    .test_of_script = test_of_script,
    .is_instance = is_instance,
    .read_line = read_line,
    .state_size = sizeof(struct unittest_summary),
};
