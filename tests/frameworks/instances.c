#include "cli/analysis/frameworks/output.h"
#include "cli/analysis/frameworks/selection.h"
#include "cli/analysis/frameworks/tests.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static void printed_names_belong_to_their_test(G_GNUC_UNUSED void **state) {
  static const struct {
    const char *printed, *test;
    bool belongs;
  } rows[] = {
      {"Sort/0.Large", "Sort.Large", true},
      {"Sizes/Sort.Large/3", "Sort.Large", true},
      {"Keys/Sort/float.Large", "Sort.Large", true},
      {"Sort/0.Large", "Sort.*", true},
      {"Sort.Larger", "Sort.Large", false},
      {"RadixSort.Large", "Sort.Large", false},
      {"RadixSort.Large", "Sort.*", false},
      {"Sort", "Sort.Large", false},
      {"sorts - int", "sorts", true},
      {"sorts<int>", "sorts", true},
      {"Unit_ hipMal- loc", "Unit_hipMalloc", true},
      {"sorts keys", "sorts", false},
      {"../a/test_b.py::test_c[x/y]", "a/test_b.py::test_c[x/y]", true},
      {"test_b.py::test_c[x/y]", "test_b.py::test_c[z/y]", false},
      {"package.module.Derived.test_a", "Base.test_a", true},
      {"module.Sort.test_a", "Sort.*", true},
      {"module.Sort.test_a", "Sort.test_b", false},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
    if (test_is_instance(rows[i].printed, rows[i].test) != rows[i].belongs)
      fail_msg("%s and %s", rows[i].printed, rows[i].test);
}

static void a_suite_may_be_any_of_its_tests(G_GNUC_UNUSED void **state) {
  assert_true(tests_differ("Sort.Large", "Sort.Small"));
  assert_true(tests_differ("Sort.*", "Sorted.Small"));
  assert_false(tests_differ("Sort.Large", "Sort.*"));
  assert_false(tests_differ("Sort.Large", NULL));
}

static void only_an_installed_package_is_a_framework(G_GNUC_UNUSED void **state) {
  assert_true(is_framework_script("/usr/lib/python3.11/unittest/case.py"));
  assert_true(is_framework_script("/usr/lib/python3/dist-packages/pluggy/_hooks.py"));
  assert_true(is_framework_script("/env/lib/python3.14t/site-packages/_pytest/config/__init__.py"));
  assert_false(is_framework_script("/project/unittest/test_sort.py"));
  assert_false(is_framework_script("/home/pluggy/test_sort.py"));
  assert_false(is_framework_script("/env/lib/python3.12/site-packages/solver/unittest/test_sort.py"));
}

// The command's last word and the variable after the selection, or NULL if there is none.
static char *selection(const char *test, const char *output, const char *last_word, const char *variable) {
  struct outcomes *ran = outcomes_new();
  outcomes_feed(ran, output, strlen(output));
  g_auto(GStrv) command = g_strdupv((char *[]){"program", (char *)last_word, NULL});
  g_auto(GStrv) environment = g_new0(char *, 1);
  bool can = select_tests(&(struct test_selection){test, NULL, ran, ""}, SCOPE_TEST, &command,
                          &environment) == SCOPE_TEST;
  outcomes_free(ran);
  return can ? g_strjoin(" ", command[1], g_environ_getenv(environment, variable), NULL) : NULL;
}

static void a_selection_never_widens_the_users_own(G_GNUC_UNUSED void **state) {
  static const char output[] =
      "[       OK ] Sort/2.Keys\n[       OK ] Sort/2.Pairs\n[       OK ] Sort/4.Keys\n";
  g_autofree char *named = selection("Sort.Keys", output, "--gtest_filter=*", "GTEST_FILTER");
  assert_string_equal(named, "--gtest_filter=Sort/2.Keys:Sort/4.Keys Sort/2.Keys:Sort/4.Keys");
  g_autofree char *unnamed = selection("Sort.Keys", "", "--gtest_filter=*/2.*", "GTEST_FILTER");
  assert_null(unnamed);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(printed_names_belong_to_their_test),
                                     cmocka_unit_test(a_suite_may_be_any_of_its_tests),
                                     cmocka_unit_test(only_an_installed_package_is_a_framework),
                                     cmocka_unit_test(a_selection_never_widens_the_users_own)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
