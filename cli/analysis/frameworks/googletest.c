// GoogleTest. Each test is a class, whose name both its symbols and its RTTI hold.
#include "cli/analysis/binary/cxx_names.h"
#include "cli/analysis/flow/flow.h"
#include "cli/analysis/frameworks/binaries/virtual_tables.h"
#include "cli/analysis/frameworks/framework.h"
#include "cli/text.h"

#include <stdlib.h>
#include <string.h>

// TYPED_TEST_P declares gtest_suite_Suite_::Name, and every other macro Suite_Name_Test.
static const char typed_prefix[] = "gtest_suite_", class_suffix[] = "_Test";

enum { SET_UP = 2, TEST_BODY = 4 }; // in the virtual table of a test; TearDown lies between

// The binary's string literals that could be identifiers.
static GHashTable *read_literals(const struct binary *binary) {
  GHashTable *literals = g_hash_table_new(g_str_hash, g_str_equal);
  const Elf_Data *section = binary_section(binary, ".rodata");
  char *bytes = section ? section->d_buf : NULL;
  for (size_t start = 0, at = 0; bytes && at < section->d_size; at++) {
    if (g_ascii_isalnum(bytes[at]) || bytes[at] == '_')
      continue;
    if (!bytes[at] && at > start)
      g_hash_table_add(literals, bytes + start);
    start = at + 1;
  }
  return literals;
}

// "A_B_C" may be A.B_C or A_B.C. The test registers itself with both halves as literals, which tells.
static char *find_separator(char *joined, struct test_functions *functions) {
  char *best = strchr(joined, '_');
  if (best == strrchr(joined, '_'))
    return best;
  if (!functions->literals)
    functions->literals = read_literals(code_binary(functions->code));
  int best_score = 0;
  for (char *at = best; at; at = strchr(at + 1, '_')) {
    *at = '\0';
    int score = g_hash_table_contains(functions->literals, joined) +
                g_hash_table_contains(functions->literals, at + 1);
    *at = '_';
    if (score > best_score) {
      best = at;
      best_score = score;
    }
  }
  return best;
}

static bool cut_suffix(char *text, const char *suffix) {
  bool found = g_str_has_suffix(text, suffix);
  if (found)
    text[strlen(text) - strlen(suffix)] = '\0';
  return found;
}

// "Suite.Name" for a test's class, which may be followed by template arguments; else NULL.
static const char *test_of_class(struct test_functions *functions, const char *name, size_t length) {
  g_autofree char *qualified = g_strndup(name, length);
  cut_suffix(qualified, "<...>");
  g_auto(GStrv) scopes = g_strsplit(qualified, "::", -1);
  guint count = g_strv_length(scopes);
  if (count == 0)
    return NULL;
  char *class = scopes[count - 1];
  if (count > 1 && g_str_has_prefix(scopes[count - 2], typed_prefix) &&
      cut_suffix(scopes[count - 2] + strlen(typed_prefix), "_"))
    return intern_printf("%s.%s", scopes[count - 2] + strlen(typed_prefix), class);
  char *separator = cut_suffix(class, class_suffix) ? find_separator(class, functions) : NULL;
  if (!separator)
    return NULL;
  *separator = '.';
  return intern(class);
}

static const char *test_of_function(struct test_functions *functions, const char *function) {
  const char *body = strstr(function, "::TestBody");
  return body ? test_of_class(functions, function, body - function) : NULL;
}

static const char *whole_suite(const char *test) {
  return intern_printf("%.*s.*", (int)strcspn(test, "."), test);
}

// Cuts "Name<Arguments >" at its brackets, and returns the arguments; NULL if it has none.
static char *cut_arguments(char *name) {
  char *open = strchr(name, '<');
  if (!open || !cut_suffix(open, ">"))
    return NULL;
  *open = '\0';
  return g_strchomp(open + 1);
}

// Besides TestBody, a test's virtual functions are its destructor and the SetUp and TearDown of its suite.
// Those of its factory run its constructor.
static void add_class(void *context, const char *name, const GArray *virtual_functions) {
  g_autofree char *copy = g_strdup(name);
  char *class = copy, *arguments = cut_arguments(class);
  if (arguments && (g_str_equal(class, "testing::internal::TestFactoryImpl") ||
                    g_str_equal(class, "testing::internal::ParameterizedTestFactory"))) {
    class = arguments;
    arguments = cut_arguments(class);
  }
  const char *test = test_of_class(context, class, strlen(class));
  if (!test)
    return;
  struct owner owner = {
      .test = test, .type = arguments ? intern(arguments) : NULL, .group = whole_suite(test)};
  for (; owner.role < virtual_functions->len; owner.role++)
    test_functions_add(context, g_array_index(virtual_functions, uint64_t, owner.role), owner);
}

// A role is an index in the virtual table. Test::Run passes it to the function that catches exceptions as a
// pointer to a member, which is one more than the offset in that table.
static unsigned role_of_callee(const struct machine_frame *frames, size_t count) {
  enum { WORD = 8, MAX_CATCHERS = 2 };
  for (size_t i = 1; i < count && i <= MAX_CATCHERS && frames[i].code; i++) {
    uint32_t member = 0;
    bool is_known = flow_constant_argument(frames[i].code, frames[i].return_address, 1, &member);
    for (unsigned role = SET_UP; is_known && role <= TEST_BODY; role++)
      if (member == role * WORD + 1)
        return role;
  }
  return 0;
}

// A program that is built without RTTI may still have its symbols.
static void add_symbol(void *context, const char *symbol, struct extent body) {
  const char *test =
      strstr(symbol, "8TestBodyEv") ? test_of_function(context, short_function_name(symbol)) : NULL;
  const char *type = test ? test_functions_owner(context, body.start).type : NULL;
  if (test)
    test_functions_add(
        context, body.start,
        (struct owner){.test = test, .type = type, .group = whole_suite(test), .role = TEST_BODY});
}

static void find_tests(struct test_functions *functions) {
  virtual_tables_visit(functions->code, (const char *const[]){class_suffix, typed_prefix, NULL}, add_class,
                       functions);
  binary_visit_symbols(code_binary(functions->code), add_symbol, functions);
}

// "Prefix/Suite/0.Name/3" is an instance of "Suite.Name" and of "Suite.*".
static bool is_instance(const char *printed, const char *test) {
  g_auto(GStrv) actual = g_strsplit(printed, ".", 2);
  g_auto(GStrv) wanted = g_strsplit(test, ".", 2);
  if (g_strv_length(actual) != 2 || g_strv_length(wanted) != 2)
    return false;
  actual[1][strcspn(actual[1], "/")] = '\0';
  g_auto(GStrv) suite_parts = g_strsplit(actual[0], "/", -1);
  return (g_str_equal(actual[1], wanted[1]) || g_str_equal(wanted[1], "*")) &&
         g_strv_contains((const char *const *)suite_parts, wanted[0]);
}

static bool read_line(struct outcomes *outcomes, G_GNUC_UNUSED void *state, const char *line) {
  outcomes_add_seed(outcomes, line, "Randomizing tests' orders with a seed of ");
  if (!strstr(line, " ] "))
    return false;
  // With --gtest_brief=1 these totals are all that is said of the tests that do not fail.
  g_auto(GStrv) total = match("\\[  (PASSED|SKIPPED) +\\] (\\d+) tests?\\.$", line);
  g_auto(GStrv) event = match("\\[ +(RUN|OK|SKIPPED|FAILED) +\\] ([^\\s,]+\\.[^\\s,]+)", line);
  if (total) {
    outcomes_add_total(outcomes, *total[1] == 'P' ? OUTCOME_PASSED : OUTCOME_SKIPPED,
                       strtoull(total[2], NULL, 10));
  } else if (event && *event[1] == 'R') {
    outcomes_add(outcomes, event[2], OUTCOME_ABSENT)->unfinished++;
  } else if (event) {
    enum outcome outcome = *event[1] == 'O'   ? OUTCOME_PASSED
                           : *event[1] == 'S' ? OUTCOME_SKIPPED
                                              : OUTCOME_FAILED;
    struct test *test = outcomes_add(outcomes, event[2], outcome);
    test->unfinished = MAX(test->unfinished - 1, 0);
  }
  return total || event;
}

// Without the names, a pattern for every instance would undo a filter of the user's own.
static char *filter_for(const char *test, char **instances, bool has_filter) {
  enum { MAX_FILTER = 32 << 10 };
  g_auto(GStrv) parts = match("^(\\w+)\\.(\\w+|\\*)$", test);
  g_autofree char *exact = g_strjoinv(":", instances);
  if (parts && *exact && strlen(exact) <= MAX_FILTER)
    return g_steal_pointer(&exact);
  if (!parts || has_filter)
    return NULL;
  const char *suite = parts[1], *name = parts[2];
  return g_strdup_printf("%s:*/%s:%s/*:*/%s/*:%s/*.%s:*/%s/*.%s", test, test, test, test, suite, name, suite,
                         name);
}

// The variable reaches the program through any wrapper, but the flag would beat it.
static bool select_test(const char *test, char **instances, G_GNUC_UNUSED const char *folder, char **command,
                        char ***environment) {
  static const char flag[] = "--gtest_filter=";
  char **last_flag = NULL;
  for (char **word = command; *word; word++)
    last_flag = g_str_has_prefix(*word, flag) ? word : last_flag;
  g_autofree char *filter =
      filter_for(test, instances, last_flag || g_environ_getenv(*environment, "GTEST_FILTER"));
  if (filter)
    *environment = g_environ_setenv(*environment, "GTEST_FILTER", filter, true);
  if (filter && last_flag) {
    g_free(*last_flag);
    *last_flag = g_strconcat(flag, filter, NULL);
  }
  return filter;
}

const struct framework googletest = {
    .namespace = "testing::",
    .mark = "7testing",
    .find_tests = find_tests,
    .test_of_function = test_of_function,
    .role_of_callee = role_of_callee,
    .is_instance = is_instance,
    .read_line = read_line,
    .fixed_order = (const char *const[]){"GTEST_RANDOM_SEED=1", NULL},
    .select = select_test,
};
