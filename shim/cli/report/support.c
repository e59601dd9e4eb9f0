#include "cli/report/support.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool refuse(GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *safe = printable(message);
  g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, safe);
  return false;
}

GString *read_file(const char *what, const char *path, size_t limit, GError **error) {
  FILE *file = fopen(path, "re");
  int problem = file ? 0 : errno;
  g_autoptr(GString) contents = g_string_new(NULL);
  if (file) {
    char block[1 << 16];
    for (size_t size; contents->len <= limit && (size = fread(block, 1, sizeof block, file));)
      g_string_append_len(contents, block, (gssize)size);
    problem = ferror(file) ? errno : 0;
    fclose(file);
  }
  if (problem)
    refuse(error, "cannot read the %s %s: %s", what, path, g_strerror(problem));
  else if (contents->len > limit)
    refuse(error, "the %s %s is larger than the limit of %zu MiB", what, path, limit >> 20);
  else
    return g_steal_pointer(&contents);
  return NULL;
}

char *printable(const char *text) {
  GString *safe = g_string_new(NULL);
  while (*text) {
    gunichar character = g_utf8_get_char_validated(text, -1);
    bool valid = g_unichar_validate(character);
    const char *next = valid ? g_utf8_next_char(text) : text + 1;
    bool breaks_line = character == 0x2028 || character == 0x2029;
    if (valid && g_unichar_isprint(character) && !breaks_line)
      g_string_append_len(safe, text, next - text);
    else
      for (; text < next; text++)
        g_string_append_printf(safe, "\\x%02x", (unsigned char)*text);
    text = next;
  }
  return g_string_free(safe, false);
}

const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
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

uint64_t add_counts(uint64_t a, uint64_t b) {
  return a > INT64_MAX || b > INT64_MAX - a ? INT64_MAX : a + b;
}

unsigned count_one_more(GHashTable *counts, uint64_t key) {
  unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, GSIZE_TO_POINTER(key))) + 1;
  g_hash_table_insert(counts, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(count));
  return count;
}

const char *skip_byte_order_mark(const char *text) {
  static const char mark[] = "\xef\xbb\xbf";
  return strncmp(text, mark, strlen(mark)) ? text : text + strlen(mark);
}
