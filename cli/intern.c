#include "cli/intern.h"

#include <string.h>

// g_intern_string leaks its table each time that it grows.
const char *intern(const char *text) {
  static GStringChunk *texts;
  if (!texts)
    texts = g_string_chunk_new(1 << 16);
  return g_string_chunk_insert_const(texts, text);
}

const char *intern_take(char *text) {
  const char *interned = intern(text);
  g_free(text);
  return interned;
}

GHashTable *text_set_new(void) {
  return g_hash_table_new(NULL, NULL);
}

void text_set_add(GHashTable *set, const char *text) {
  if (text && *text)
    g_hash_table_add(set, (void *)intern(text));
}

static int compare_texts(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *text_set_sorted(GHashTable *set) {
  GPtrArray *sorted = g_ptr_array_new();
  GHashTableIter members;
  g_hash_table_iter_init(&members, set);
  for (void *text; g_hash_table_iter_next(&members, &text, NULL);)
    g_ptr_array_add(sorted, text);
  g_ptr_array_sort(sorted, compare_texts);
  return sorted;
}
