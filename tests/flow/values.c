// Arithmetic on constants is the processor's, and a byte's symbol depends on no byte that does not count.
#include "cli/analysis/flow/value.h"

#include <glib.h>

#include "tests/unit/unit.h"

static uint64_t number_of(struct value value, unsigned size) {
  uint64_t number = 0;
  assert_true(value_is_number(&value, size, &number));
  return number;
}

static struct value computed(enum operation operation, struct value left, struct value right, unsigned size) {
  struct value flags;
  return value_compute(operation, &left, &right, size, &flags);
}

static void check_arithmetic(uint32_t a, uint32_t b) {
  struct value left = value_of_number(a), right = value_of_number(b), flags;
  const struct {
    enum operation operation;
    uint32_t expected;
  } cases[] = {{OP_ADD, a + b},
               {OP_SUBTRACT, a - b},
               {OP_NEGATE, -a},
               {OP_NOT, ~a},
               {OP_AND, a & b},
               {OP_OR, a | b},
               {OP_XOR, a ^ b},
               {OP_SHIFT_LEFT, a << b % 32},
               {OP_SHIFT_RIGHT, a >> b % 32},
               {OP_SHIFT_SIGNED, (int32_t)a >> b % 32}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_int_equal(number_of(computed(cases[i].operation, left, right, 4), 4), cases[i].expected);

  value_compute(OP_COMPARE, &left, &right, 4, &flags);
  assert_int_equal(value_condition(&flags, IF_EQUAL), BYTE_IS_CONSTANT | (a == b));
  assert_int_equal(value_condition(&flags, IF_BELOW), BYTE_IS_CONSTANT | (a < b));
  assert_int_equal(value_condition(&flags, IF_NOT_ABOVE), BYTE_IS_CONSTANT | (a <= b));
  assert_int_equal(value_condition(&flags, IF_LESS), BYTE_IS_CONSTANT | ((int32_t)a < (int32_t)b));
  assert_int_equal(value_condition(&flags, IF_NOT_GREATER), BYTE_IS_CONSTANT | ((int32_t)a <= (int32_t)b));
}

TEST(constants_compute_as_the_processor_does) {
  static const uint32_t edges[] = {0, 1, 8, 0x7f, 0x80, 0xff, 0x100, INT32_MAX, 1U << 31, UINT32_MAX};
  for (size_t i = 0; i < G_N_ELEMENTS(edges) * G_N_ELEMENTS(edges); i++)
    check_arithmetic(edges[i / G_N_ELEMENTS(edges)], edges[i % G_N_ELEMENTS(edges)]);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < 2000; i++) {
    uint32_t a = g_rand_int(random);
    check_arithmetic(a, g_rand_int(random));
  }
}

TEST(two_members_in_a_register_stay_apart) {
  struct value member = value_extend(value_of_symbol(1, 0), 4, false), packed[2];
  for (int code = 0; code < 2; code++)
    packed[code] =
        computed(OP_ADD, computed(OP_SHIFT_LEFT, value_of_result(code), value_of_number(32), 8), member, 8);
  assert_false(values_differ(&packed[0], &packed[1], 4, false));
  assert_true(values_differ(&packed[0], &packed[1], 8, false));
  assert_int_equal(number_of(computed(OP_SHIFT_RIGHT, packed[1], value_of_number(32), 8), 8), 1);
}

TEST(only_plain_copies_of_two_results_can_count_as_equal) {
  struct value one = value_of_result(1), other = value_of_result(2);
  assert_true(values_differ(&one, &other, 4, false));
  assert_false(values_differ(&one, &other, 4, true));
  one = computed(OP_ADD, one, value_of_number(1), 4);
  other = computed(OP_ADD, other, value_of_number(1), 4);
  assert_true(values_differ(&one, &other, 4, true));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(constants_compute_as_the_processor_does),
                                     cmocka_unit_test(two_members_in_a_register_stay_apart),
                                     cmocka_unit_test(only_plain_copies_of_two_results_can_count_as_equal)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
