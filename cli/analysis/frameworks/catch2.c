// Catch2 2 and 3. A test is a function with a generated name, which a static initialiser registers with its
// title.
#include "cli/analysis/frameworks/binaries/initializers.h"
#include "cli/analysis/frameworks/framework.h"
#include "cli/text.h"

#include <stdlib.h>
#include <string.h>

// A templated test prints its title, this, and its type.
static const char before_type[] = " - ";

// The mentions of one test, or of all the types of a templated one.
struct registration {
  const struct mention *start, *first_function, *end;
  size_t functions;
  bool has_variable;
};

static const char *title_of_template(struct registration registration) {
  const char *previous = NULL;
  for (const struct mention *at = registration.start; at < registration.end; at++) {
    if (at->kind != MENTION_TEXT)
      continue;
    if (g_str_equal(at->text, before_type))
      return previous ? intern(previous) : NULL;
    if (g_str_has_suffix(at->text, before_type))
      return intern_take(g_strndup(at->text, strlen(at->text) - strlen(before_type)));
    previous = at->text;
  }
  return NULL;
}

// The arguments are the function, the fixture's class if any, the title and the tags. clang evaluates them in
// that order, and gcc the other way round. The title goes through a call of its own, and the class need not.
static const char *title_of_test(struct registration registration) {
  const char *title = NULL, *text = NULL;
  size_t texts = 0;
  for (const struct mention *at = registration.start; at < registration.end; at++) {
    if (at->kind == MENTION_TEXT && *at->text != '[') {
      text = at->text;
      texts++;
    } else if (at->kind == MENTION_CALL && text) {
      title = text;
      if (at < registration.first_function)
        break;
    }
  }
  return registration.functions == 1 && registration.has_variable && title && texts <= 2 ? intern(title)
                                                                                         : NULL;
}

static void add_registration(struct test_functions *functions, struct registration registration,
                             const char *inherited) {
  const char *title = inherited ? inherited : title_of_template(registration);
  struct owner owner = {.test = title ? title : title_of_test(registration)};
  for (const struct mention *at = registration.start; owner.test && at < registration.end; at++)
    if (at->kind == MENTION_FUNCTION)
      test_functions_add(functions, at->function, owner);
}

// A registration ends with the call that constructs a static variable.
static const char *add_initializer(void *functions, const struct initializer *initializer) {
  struct registration registration = {.start = initializer->start, .end = initializer->end};
  if (!initializer->names_source)
    return title_of_template(registration);
  for (const struct mention *at = initializer->start; at < initializer->end; at++) {
    if (at->kind == MENTION_FUNCTION && registration.functions++ == 0)
      registration.first_function = at;
    registration.has_variable |= at->kind == MENTION_VARIABLE;
    if (at->kind == MENTION_END || (at->kind == MENTION_CALL && registration.has_variable)) {
      registration.end = at;
      if (registration.functions > 0)
        add_registration(functions, registration, initializer->inherited);
      registration = (struct registration){.start = at + 1};
    }
  }
  return NULL;
}

static void find_tests(struct test_functions *functions) {
  initializers_visit(functions->code, add_initializer, functions);
}

// The console breaks a long title at a space, after punctuation or with a hyphen, and does not show which.
static bool is_instance(const char *printed, const char *test) {
  static const char ignored[] = " -";
  for (test += strspn(test, ignored); *test; test += strspn(test, ignored)) {
    printed += strspn(printed, ignored);
    if (*printed++ != *test++)
      return false;
  }
  return !*printed || g_str_has_prefix(printed, before_type);
}

// A test that has something to say gets a heading between two lines of dashes: its title, which may be
// wrapped, and then its sections, indented.
struct catch2_heading {
  enum { OUTSIDE, BEFORE_TITLE, IN_TITLE, IN_SECTIONS } place;
  size_t title_indent; // of the title's further lines
  char title[4096];    // of the latest heading
};

static bool is_dashes(const char *line) {
  enum { WIDTH = 79 };
  return strspn(line, "-") == WIDTH && !line[WIDTH];
}

static void read_heading(struct catch2_heading *heading, const char *line) {
  size_t indent = strspn(line, " ");
  if (heading->place == BEFORE_TITLE) {
    const char *colon = strstr(line, ": ");
    heading->place = IN_TITLE;
    heading->title_indent = colon ? colon + 2 - line : 0;
    g_strlcpy(heading->title, line, sizeof heading->title);
  } else if (heading->place == IN_TITLE && (indent == heading->title_indent || indent == 0)) {
    g_strlcat(heading->title, " ", sizeof heading->title);
    if (g_strlcat(heading->title, line + indent, sizeof heading->title) >= sizeof heading->title)
      heading->place = OUTSIDE; // the dashes were the program's own
  } else {
    heading->place = indent ? IN_SECTIONS : OUTSIDE;
  }
}

static bool read_line(struct outcomes *outcomes, void *state, const char *line) {
  struct catch2_heading *heading = state;
  outcomes_add_seed(outcomes, line, "Randomness seeded to: ");
  if (is_dashes(line))
    heading->place = heading->place == OUTSIDE || heading->place == BEFORE_TITLE ? BEFORE_TITLE : OUTSIDE;
  else if (heading->place != OUTSIDE)
    read_heading(heading, line);

  if (*heading->title && g_str_has_suffix(line, ": FAILED:")) {
    outcomes_add(outcomes, heading->title, OUTCOME_FAILED);
  } else if (*heading->title && g_str_has_suffix(line, ": SKIPPED:")) {
    outcomes_add(outcomes, heading->title, OUTCOME_SKIPPED);
  } else if (g_str_has_prefix(line, "test cases: ") || g_str_equal(line, "No tests ran")) {
    outcomes_add_totals(outcomes, line);
  } else if (g_str_has_prefix(line, "All tests passed (")) {
    g_auto(GStrv) total = match(" in (\\d+) test cases?\\)$", line);
    if (total)
      outcomes_add_total(outcomes, OUTCOME_PASSED, strtoull(total[1], NULL, 10));
  }
  return false;
}

const struct framework catch2 = {
    .namespace = "Catch::",
    .mark = "5Catch",
    .find_tests = find_tests,
    .is_instance = is_instance,
    .read_line = read_line,
    .state_size = sizeof(struct catch2_heading),
    // It reads its seed from a variable only as part of its support for Bazel.
    .fixed_order = (const char *const[]){"BAZEL_TEST=1", "TEST_RANDOM_SEED=1", NULL},
    .unshuffled_mark = "test case order (defaults to decl)",
    .order_flag = "--order",
};
