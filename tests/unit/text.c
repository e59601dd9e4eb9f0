#include "common/text.h"

#include <stdio.h>

#include "unit.h"

static void expect_shown_as(const char *text, const char *expected) {
  char copy[64];
  snprintf(copy, sizeof copy, "%s", text);
  text_make_printable(copy);
  assert_string_equal(copy, expected);
}

TEST(text_of_any_script_stays) {
  expect_shown_as("a ~\u00a0\u00e9\u4e2d\ufffd\U0001f600", "a ~\u00a0\u00e9\u4e2d\ufffd\U0001f600");
}

TEST(what_steers_a_terminal_goes) {
  expect_shown_as("a\n\x1b[m\x7f\xc2\x9b", "a??[m???");
  expect_shown_as("\xe2\x80\xa8.\xe2\x80\x8f.\xef\xbf\xbf", "???.???.???");
}

TEST(what_is_not_utf8_goes) {
  expect_shown_as("\x80.\xff.\xc0\xaf.\xe0\x9f\xbf.\xed\xa0\x80.\xf4\x90\x80\x80.\xe4\xb8",
                  "?.?.??.???.???.????.??");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(text_of_any_script_stays),
                                     cmocka_unit_test(what_steers_a_terminal_goes),
                                     cmocka_unit_test(what_is_not_utf8_goes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
