#include "cli/numbers.h"

uint64_t add_counts(uint64_t a, uint64_t b) {
  return a > INT64_MAX || b > INT64_MAX - a ? INT64_MAX : a + b;
}

unsigned count_one_more(GHashTable *counts, uint64_t key) {
  unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, GSIZE_TO_POINTER(key))) + 1;
  g_hash_table_insert(counts, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(count));
  return count;
}
