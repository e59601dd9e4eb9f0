#include "cli/analysis/python/source.h"

#include "cli/analysis/binary/source_files.h"

#include <glib.h>
#include <string.h>

// As in torch.cuda.cudart().cudaGetLastError().
#define READ "(?:\\w+(?:\\(\\))?\\.)*\\w*(?i:get_?last_?error)\\(\\)"
#define END "\\s*(?:#.*)?$"

const char *source_text_of_line(const char *file, int line) {
  const char *text = source_files_line(file, line);
  return text ? text : "";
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
  for (int other = 1; source_files_line(file, other); other++)
    if (other != line && strstr(source_files_line(file, other), name) && line_matches(pattern, file, other))
      return false;
  return true;
}

#define LOOP "^\\s*while\\s+" READ "(?:\\s*!=\\s*[\\w.]+)?\\s*:"

bool source_drops_a_read(const char *file, int line) {
  return source_calls_a_read(file, line) &&
         (names_an_unused_variable(file, line) || line_matches(LOOP "\\s*pass" END, file, line) ||
          (line_matches(LOOP END, file, line) && line_matches("^\\s*pass" END, file, line + 1)));
}
