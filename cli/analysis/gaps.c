#include "cli/analysis/gaps.h"

#include "cli/text.h"
#include "common/record.h"

#include <string.h>

static const struct {
  const char *word, *advice;
} causes[] = {
#define GAP(name, ...) {__VA_ARGS__},
#include "cli/analysis/gaps.def"
#undef GAP
};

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

void add_stored_gap(struct gaps *gaps, const char *cause, const char *program, const char *text) {
  const char *message = program ? intern_printf("in %s: %s", file_name(program), text) : intern(text);
  struct gap wanted = {intern(cause), program ? intern(program) : NULL, message, intern(text), 0};
  struct gap *gap = g_hash_table_lookup(gaps->set, &wanted);
  if (!gap) {
    gap = g_new(struct gap, 1);
    *gap = wanted;
    g_hash_table_add(gaps->set, gap);
  }
  gap->count++;
}

void add_gap(struct gaps *gaps, enum gap_cause cause, const char *program, const char *what, ...) {
  va_list arguments;
  va_start(arguments, what);
  g_autofree char *event = g_strdup_vprintf(what, arguments);
  va_end(arguments);
  add_stored_gap(gaps, causes[cause].word, program,
                 intern_take(g_strjoin("; ", event, causes[cause].advice, NULL)));
}

void add_noted_gap(struct gaps *gaps, const char *cause, const char *program, const char *what) {
  for (enum gap_cause known = 0; known < G_N_ELEMENTS(causes); known++)
    if (g_str_equal(causes[known].word, cause)) {
      add_gap(gaps, known, program, "%s", what);
      return;
    }
  add_stored_gap(gaps, cause, program, what);
}

void gaps_add_all(struct gaps *gaps, const struct gaps *others) {
  GHashTableIter members;
  g_hash_table_iter_init(&members, others->set);
  for (struct gap *gap; g_hash_table_iter_next(&members, (void **)&gap, NULL);)
    add_stored_gap(gaps, gap->cause, gap->program, gap->text);
}

static gboolean has_cause(void *gap, G_GNUC_UNUSED void *same, void *cause) {
  return strcmp(((const struct gap *)gap)->cause, cause) == 0;
}

bool has_gap(const struct gaps *gaps, enum gap_cause cause) {
  return g_hash_table_find(gaps->set, has_cause, (void *)causes[cause].word);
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
