#include "cli/text.h"

#include <string.h>

#include "common/text.h"

char *printable(const char *text) {
  GString *safe = g_string_new(NULL);
  while (*text) {
    size_t length = text_printable_length(text);
    if (length)
      g_string_append_len(safe, text, (gssize)length);
    else
      g_string_append_printf(safe, "\\x%02x", (unsigned char)*text++);
    text += length;
  }
  return g_string_free(safe, false);
}

const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

// g_format_size would say "16.0 TiB", and follow the locale.
const char *bytes_text(uint64_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = (double)bytes;
  size_t unit = 0;
  for (; amount >= 1024; unit++)
    amount /= 1024;
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  return intern_printf("%s %s", g_ascii_formatd(number, sizeof number, "%.4g", amount), units[unit]);
}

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

const char *intern_printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return intern_take(text);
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
