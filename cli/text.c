#include "cli/text.h"

#include <glib.h>
#include <stdbool.h>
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
