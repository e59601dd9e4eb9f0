#include "cli/analysis/gaps.h"

#include "cli/intern.h"
#include "cli/text.h"

#include <string.h>

struct gaps {
  GHashTable *set; // of struct gap
};

static guint hash_gap(const void *gap) {
  return g_direct_hash(((const struct gap *)gap)->message);
}

static int compare_gaps(const struct gap *a, const struct gap *b) {
  int order = strcmp(a->cause, b->cause);
  if (!order)
    order = strcmp(a->message, b->message);
  return order ? order : g_strcmp0(a->program, b->program);
}

static gboolean are_equal(const void *a, const void *b) {
  return !compare_gaps(a, b);
}

struct gaps *gaps_new(void) {
  struct gaps *gaps = g_new(struct gaps, 1);
  gaps->set = g_hash_table_new_full(hash_gap, are_equal, g_free, NULL);
  return gaps;
}

void gaps_free(struct gaps *gaps) {
  g_hash_table_unref(gaps->set);
  g_free(gaps);
}

void gaps_add(struct gaps *gaps, const char *cause, const char *program, const char *advice, const char *what,
              ...) {
  g_autoptr(GString) message = g_string_new(NULL);
  if (program)
    g_string_printf(message, "in %s: ", file_name(program));
  size_t prefix = message->len;
  va_list arguments;
  va_start(arguments, what);
  g_string_append_vprintf(message, what, arguments);
  va_end(arguments);
  if (advice)
    g_string_append_printf(message, "; %s", advice);

  struct gap wanted = {intern(cause), program ? intern(program) : NULL, intern(message->str),
                       intern(message->str + prefix), 0};
  struct gap *gap = g_hash_table_lookup(gaps->set, &wanted);
  if (!gap) {
    gap = g_new(struct gap, 1);
    *gap = wanted;
    g_hash_table_add(gaps->set, gap);
  }
  gap->count++;
}

static gboolean has_cause(void *gap, G_GNUC_UNUSED void *same, void *cause) {
  return strcmp(((const struct gap *)gap)->cause, cause) == 0;
}

bool gaps_include(const struct gaps *gaps, const char *cause) {
  return g_hash_table_find(gaps->set, has_cause, (void *)cause);
}

size_t gaps_count(const struct gaps *gaps) {
  return g_hash_table_size(gaps->set);
}

static int compare_elements(const void *a, const void *b) {
  return compare_gaps(*(struct gap *const *)a, *(struct gap *const *)b);
}

GPtrArray *gaps_sorted(const struct gaps *gaps) {
  GPtrArray *sorted = g_ptr_array_new();
  GHashTableIter members;
  g_hash_table_iter_init(&members, gaps->set);
  for (void *gap; g_hash_table_iter_next(&members, &gap, NULL);)
    g_ptr_array_add(sorted, gap);
  g_ptr_array_sort(sorted, compare_elements);
  return sorted;
}
