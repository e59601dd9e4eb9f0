#include "cli/input.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/text.h"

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

const char *skip_byte_order_mark(const char *text) {
  static const char mark[] = "\xef\xbb\xbf";
  return strncmp(text, mark, strlen(mark)) ? text : text + strlen(mark);
}
