#include "cli/analysis/python/source.h"

#include "cli/input.h"
#include "cli/text.h"

#include <string.h>

enum { MAX_SOURCE_BYTES = 16 << 20 };

// As in torch.cuda.cudart().cudaGetLastError().
#define READ "(?:\\w+(?:\\(\\))?\\.)*\\w*(?i:get_?last_?error)\\(\\)"
#define END "\\s*(?:#.*)?$"

static const GPtrArray *lines_of(const char *file) {
  static GHashTable *sources;
  if (!sources)
    sources = g_hash_table_new(NULL, NULL);
  GPtrArray *kept = g_hash_table_lookup(sources, file);
  if (kept)
    return kept;
  g_autoptr(GString) text =
      g_file_test(file, G_FILE_TEST_IS_REGULAR) ? read_file("source", file, MAX_SOURCE_BYTES, NULL) : NULL;
  g_autofree char **lines = g_strsplit(text ? skip_byte_order_mark(text->str) : "", "\n", -1);
  kept = g_ptr_array_new();
  for (char **next = lines; *next; next++)
    g_ptr_array_add(kept, g_strchomp(*next));
  g_hash_table_insert(sources, (void *)file, kept);
  return kept;
}

const char *source_text_of_line(const char *file, int line) {
  const GPtrArray *lines = lines_of(file);
  return line > 0 && (guint)line <= lines->len ? lines->pdata[line - 1] : "";
}

static bool line_matches(const char *pattern, const char *file, int line) {
  return g_regex_match_simple(pattern, source_text_of_line(file, line), G_REGEX_RAW, 0);
}

bool source_calls_a_read(const char *file, int line) {
  return line_matches("(?i)get_?last_?error\\(", file, line);
}

static bool names_an_unused_variable(const char *file, int line) {
  if (!line_matches("^\\s*\\w+\\s*=\\s*" READ END, file, line))
    return false;
  g_autofree char *name = g_strchug(g_strdup(source_text_of_line(file, line)));
  name[strcspn(name, "= \t")] = '\0';
  g_autofree char *pattern = g_strdup_printf("^(?!\\s*#).*\\b%s\\b", name);
  const GPtrArray *lines = lines_of(file);
  for (int other = 1; (guint)other <= lines->len; other++)
    if (other != line && strstr(lines->pdata[other - 1], name) && line_matches(pattern, file, other))
      return false;
  return true;
}

#define LOOP "^\\s*while\\s+" READ "(?:\\s*!=\\s*[\\w.]+)?\\s*:"

bool source_drops_a_read(const char *file, int line) {
  return source_calls_a_read(file, line) &&
         (names_an_unused_variable(file, line) || line_matches(LOOP "\\s*pass" END, file, line) ||
          (line_matches(LOOP END, file, line) && line_matches("^\\s*pass" END, file, line + 1)));
}
