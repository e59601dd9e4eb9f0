// The table of streams, with more of them than a runtime on the software GPU can make.
#include "../unit/unit.h"
#include "shim/changes/streams.h"

enum { MANY = 100000, SPACING = 0x250, LONG_LIVED = 0x10 };

static struct caller destroyer(uintptr_t return_address) {
  return (struct caller){FUNCTION_hipStreamDestroy, return_address};
}

TEST(a_reused_address_is_a_new_stream) {
  streams_created(SPACING, true, 0);
  streams_destroying(SPACING, destroyer(1));
  streams_destroying(SPACING, destroyer(2));
  assert_int_equal(stream_destroyer(SPACING).return_address, 1);
  streams_created(SPACING, false, 0);
  assert_int_equal(stream_destroyer(SPACING).return_address, 0);
  assert_true(stream_is_blocking(SPACING));
}

TEST(destroyed_streams_make_room_and_live_ones_stay) {
  streams_created(LONG_LIVED, true, 0);
  for (uint64_t i = 1; i <= MANY; i++) {
    streams_created(i * SPACING, true, 0);
    assert_int_equal(stream_destroyer(i * SPACING).return_address, 0);
    streams_destroying(i * SPACING, destroyer(i));
    assert_int_equal(stream_destroyer(i * SPACING).return_address, i);
  }
  assert_false(stream_is_blocking(LONG_LIVED));
  assert_int_equal(stream_destroyer(LONG_LIVED).return_address, 0);
}

TEST(a_stream_that_finds_no_room_is_never_taken_for_destroyed) {
  for (uint64_t i = 1; i <= MANY; i++)
    streams_created(i * SPACING, false, 0);
  for (uint64_t i = 1; i <= MANY; i++)
    assert_int_equal(stream_destroyer(i * SPACING).return_address, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_reused_address_is_a_new_stream),
      cmocka_unit_test(destroyed_streams_make_room_and_live_ones_stay),
      cmocka_unit_test(a_stream_that_finds_no_room_is_never_taken_for_destroyed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
