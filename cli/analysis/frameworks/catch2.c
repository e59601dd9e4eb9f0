// Catch2 2 and 3. A test is a function with a generated name, which a static initialiser registers with its
// title.
#include "cli/analysis/frameworks/binaries/initializers.h"
#include "cli/analysis/frameworks/framework.h"
#include "cli/analysis/frameworks/patterns.h"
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

// A test that has something to say is announced between two rules: its title, then its sections, indented.
enum { OUTSIDE, BEFORE_TITLE, IN_TITLE, IN_SECTIONS, RULE_WIDTH = 79 };

static bool is_rule(const char *line) {
  return strspn(line, "-") == RULE_WIDTH && !line[RULE_WIDTH];
}

static void read_heading(struct reading *reading, const char *line) {
  g_autofree char *so_far = g_steal_pointer(&reading->title);
  size_t indent = strspn(line, " ");
  if (reading->stage == BEFORE_TITLE) {
    const char *colon = strstr(line, ": "); // further lines are indented to what follows it
    *reading = (struct reading){IN_TITLE, colon ? colon + 2 - line : 0, g_strdup(line)};
  } else if (reading->stage == IN_TITLE && (indent == reading->number || indent == 0) &&
             strlen(so_far) < 4096) {
    reading->title = g_strconcat(so_far, " ", line + indent, NULL);
  } else {
    // A rule that was the program's own has no second one.
    *reading = (struct reading){indent ? IN_SECTIONS : OUTSIDE, 0, g_steal_pointer(&so_far)};
  }
}

static bool read_line(struct outcomes *outcomes, struct reading *reading, const char *line) {
  if (is_rule(line)) {
    reading->stage = reading->stage == OUTSIDE || reading->stage == BEFORE_TITLE ? BEFORE_TITLE : OUTSIDE;
  } else if (reading->stage != OUTSIDE) {
    read_heading(reading, line);
  }
  if (reading->title && g_str_has_suffix(line, ": FAILED:")) {
    outcomes_add(outcomes, reading->title, OUTCOME_FAILED);
  } else if (reading->title && g_str_has_suffix(line, ": SKIPPED:")) {
    outcomes_add(outcomes, reading->title, OUTCOME_SKIPPED);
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
    .mark = "5Catch",
    .scope = "Catch::",
    .find_tests = find_tests,
    .is_instance = is_instance,
    .read_line = read_line,
};
