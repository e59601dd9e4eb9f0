#include "cli/analysis/binary/range_index.h"

#include "cli/numbers.h"

struct range {
  uint64_t start, end;
  const void *value;
  const struct range *outer;
};

GArray *range_index_new(void) {
  return g_array_new(false, false, sizeof(struct range));
}

void range_index_add(GArray *index, uint64_t start, uint64_t end, const void *value) {
  struct range range = {start, end, value, NULL};
  // Code that the linker discarded is left at address 0.
  if (start && start < end)
    g_array_append_val(index, range);
}

static int compare_ranges(const void *left, const void *right) {
  const struct range *a = left, *b = right;
  return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->end, a->end);
}

static const struct range *innermost_holding(const struct range *range, uint64_t address) {
  while (range && range->end <= address)
    range = range->outer;
  return range;
}

void range_index_finish(GArray *index) {
  g_array_sort(index, compare_ranges); // stable
  for (guint i = 1; i < index->len; i++) {
    struct range *range = &g_array_index(index, struct range, i);
    range->outer = innermost_holding(range - 1, range->start);
  }
}

void *range_index_find(const GArray *index, uint64_t address) {
  const struct range *last_started = NULL;
  for (guint low = 0, high = index->len; low < high;) {
    guint middle = low + (high - low) / 2;
    const struct range *range = &g_array_index(index, struct range, middle);
    if (range->start <= address) {
      last_started = range;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const struct range *found = innermost_holding(last_started, address);
  return found ? (void *)found->value : NULL;
}
