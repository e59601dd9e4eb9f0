// Counting and comparing.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// In place of a count that was not recorded. No sum of add_counts reaches it.
#define COUNT_UNKNOWN UINT64_MAX

// Counts come from files, and JSON's integers are signed: a sum stops at the largest of those.
static inline uint64_t add_counts(uint64_t a, uint64_t b) {
  return a > INT64_MAX || b > INT64_MAX - a ? INT64_MAX : a + b;
}

// Counts `key` in a table of direct keys, and returns how often it has now been seen.
static inline unsigned count_one_more(GHashTable *counts, uint64_t key) {
  unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, GSIZE_TO_POINTER(key))) + 1;
  g_hash_table_insert(counts, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(count));
  return count;
}
