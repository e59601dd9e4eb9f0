#include "core/path_pattern.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SCRATCH_SIZE = 256 };

// The text for the directive after a '%', which *cursor is moved past; NULL if it is none.
static const char *expand_directive(const char **cursor, char scratch[SCRATCH_SIZE]) {
  switch (*(*cursor)++) {
  case '%': return "%";
  case 'p': snprintf(scratch, SCRATCH_SIZE, "%d", getpid()); return scratch;
  case 'h': gethostname(scratch, SCRATCH_SIZE); return scratch;
  case 'q': {
    int length = 0;
    if (sscanf(*cursor, "{%255[^}]}%n", scratch, &length) != 1 || length == 0)
      return NULL;
    *cursor += length;
    const char *value = secure_getenv(scratch);
    return value ? value : "";
  }
  default: return NULL;
  }
}

bool path_pattern_expand(const char *pattern, char *path, size_t size) {
  size_t used = 0;
  path[0] = '\0';
  while (*pattern) {
    char scratch[SCRATCH_SIZE] = {*pattern++};
    const char *piece = scratch[0] == '%' ? expand_directive(&pattern, scratch) : scratch;
    if (!piece)
      return false;
    used += (size_t)snprintf(path + used, size - used, "%s", piece);
    if (used >= size)
      return false;
  }
  return true;
}
