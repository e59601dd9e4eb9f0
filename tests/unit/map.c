#include "shim/base/map.h"

#include <stdlib.h>

#include "unit.h"

enum { KEYS = 3000, STEPS = 300000, PAGE = 4096 };

static bool is_odd(void *value, void *removed) {
  *(size_t *)removed += *(uint64_t *)value % 2;
  return *(uint64_t *)value % 2;
}

TEST(random_operations_agree_with_an_array) {
  static uint64_t expected[KEYS];
  struct map map = {.value_size = sizeof(uint64_t)};
  unsigned seed = 1;
  for (uint64_t step = 1; step <= STEPS; step++) {
    size_t index = (size_t)rand_r(&seed) % KEYS;
    uint64_t key = (index + 1) * PAGE;
    uint64_t *found = map_find(&map, key);
    assert_int_equal(found ? *found : 0, expected[index]);
    expected[index] = rand_r(&seed) % 3 ? step : 0;
    if (expected[index])
      *(uint64_t *)map_insert(&map, key) = step;
    else
      map_remove(&map, key);
  }

  size_t before = map.count;
  size_t removed = 0;
  map_remove_if(&map, is_odd, &removed);
  assert_int_equal(map.count, before - removed);
  for (size_t index = 0; index < KEYS; index++)
    assert_int_equal(map_find(&map, (index + 1) * PAGE) != NULL, expected[index] && expected[index] % 2 == 0);
  map_clear(&map);
  assert_null(map_find(&map, PAGE));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_operations_agree_with_an_array)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
