#include "common/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/path_pattern.h"
#include "unit.h"

static struct settings settings;
static char problem[SETTING_MAX_PROBLEM];

static bool apply(const char *variable, const char *value) {
  const struct setting *setting = setting_table;
  while (strcmp(setting->variable, variable) != 0)
    setting++;
  return setting_apply(setting, value, &settings, problem);
}

static void assert_refused(const char *variable, const char *value, const char *reason) {
  assert_false(apply(variable, value));
  if (!strstr(problem, reason))
    fail_msg("%s=%s: '%s' lacks '%s'", variable, value, problem, reason);
}

TEST(values_ignore_case_and_blanks) {
  assert_true(apply("HIPERR_MODE", " \tStIcKy\r\n"));
  assert_int_equal(settings.mode, MODE_STICKY);
  assert_true(apply("HIPERR_LOG", "CALLS"));
  assert_int_equal(settings.log, LOG_CALLS);
}

TEST(an_empty_value_changes_nothing) {
  assert_true(apply("HIPERR_MODE", "legacy") && apply("HIPERR_MODE", "  "));
  assert_int_equal(settings.mode, MODE_LEGACY);
}

TEST(a_wrong_value_names_the_valid_ones) {
  assert_refused("HIPERR_MODE", "stiky", "native, legacy or sticky");
  assert_refused("HIPERR_LOG", "1", "off, diffs, errors or calls");
}

TEST(an_overlong_value_is_refused) {
  static char value[SETTING_MAX_TEXT + 1];
  memset(value, 'a', SETTING_MAX_TEXT);
  assert_refused("HIPERR_RECORD_DIR", value, "under 4096 bytes");
}

TEST(sizes_are_powers_of_1024) {
  static const struct {
    const char *text;
    uint64_t bytes;
  } sizes[] = {{"8G", 8ULL << 30},   {"8GiB", 8ULL << 30},   {"8 GB", 8ULL << 30},
               {"1.5g", 3ULL << 29}, {"512M", 1ULL << 29},   {"1t", 1ULL << 40},
               {".5K", 512},         {"4097", 4097},         {"7 B", 7},
               {"0.1K", 102},        {"DEVICE", UINT64_MAX}, {"9007199254740993", 9007199254740993}};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    assert_true(apply("HIPERR_MEMORY_LIMIT", sizes[i].text));
    assert_int_equal(settings.memory_limit, sizes[i].bytes);
  }
}

TEST(what_is_no_size_is_refused) {
  static const char *const wrong[] = {
      "0",   "-1G",   "G",   ".",    "1.5", "1,5G",         "1.2.3G",
      "8GG", "8Gbit", "1e9", "0x10", "8i",  "99999999999P", "18446744073709551617"};
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
    assert_refused("HIPERR_MEMORY_LIMIT", wrong[i], "a size above zero");
}

TEST(injections_take_names_and_numbers) {
  assert_true(apply("HIPERR_FAIL", "HIPMALLOC : hiperroroutofmemory @ 3, cudaFree:1,"));
  assert_int_equal(settings.injections.count, 2);
  const struct injection *list = settings.injections.list;
  assert_string_equal(list[0].function, "hipMalloc");
  assert_true(list[0].error == 2 && list[0].nth == 3);
  assert_string_equal(list[1].function, "cudaFree");
  assert_true(list[1].error == 1 && list[1].nth == 0);
}

TEST(a_wrong_injection_gets_the_nearest_name) {
  assert_refused("HIPERR_FAIL", "hipMaloc:2", "'hipMaloc'; the nearest is hipMalloc");
  assert_refused("HIPERR_FAIL", "hipMalloc:hipErrorOutOfMemry", "the nearest is hipErrorOutOfMemory");
  assert_refused("HIPERR_FAIL", "hipMalloc", "FUNCTION:ERROR[@N]");
  assert_refused("HIPERR_FAIL", "hipMalloc:hipSuccess", "no failure");
  assert_refused("HIPERR_FAIL", "hipMalloc:4294967298", "no failure");
  assert_refused("HIPERR_FAIL", "hipMalloc:2@0", "counted from 1");
  assert_refused("HIPERR_FAIL", "hipMalloc:2@-1", "counted from 1");
  assert_refused("HIPERR_FAIL", "hip\033[2J:2", "'hip?[2J'");
}

TEST(path_patterns_expand) {
  char path[64];
  char expected[64];
  setenv("RANK", "7", 1);
  snprintf(expected, sizeof expected, "%d.7..%%", getpid());
  assert_true(path_pattern_expand("%p.%q{RANK}.%q{NOT_SET}.%%", path, sizeof path));
  assert_string_equal(path, expected);
  assert_false(path_pattern_expand("too long", path, 8));
  assert_refused("HIPERR_LOG_FILE", "log.%d", "%p, %h");
  assert_refused("HIPERR_LOG_FILE", "log.%q{RANK", "%p, %h");
  assert_refused("HIPERR_LOG_FILE", "log.%", "%p, %h");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_ignore_case_and_blanks),
      cmocka_unit_test(an_empty_value_changes_nothing),
      cmocka_unit_test(a_wrong_value_names_the_valid_ones),
      cmocka_unit_test(an_overlong_value_is_refused),
      cmocka_unit_test(sizes_are_powers_of_1024),
      cmocka_unit_test(what_is_no_size_is_refused),
      cmocka_unit_test(injections_take_names_and_numbers),
      cmocka_unit_test(a_wrong_injection_gets_the_nearest_name),
      cmocka_unit_test(path_patterns_expand),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
