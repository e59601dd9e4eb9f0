#include "cli/message.h"

#include <errno.h>
#include <stdlib.h>

#include "cli/text.h"
#include "common/settings.h"

void print_line(FILE *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *safe = printable(line);
  fprintf(out, "%s\n", safe);
}

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  say("%s", reason);
  g_free(reason);
  exit(EXIT_HIPERR_FAILED);
}

void fail_to_execute(const char *program, int error) {
  say("cannot run '%s': %s", program, g_strerror(error));
  exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}
