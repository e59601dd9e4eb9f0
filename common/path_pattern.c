#include "common/path_pattern.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_SIZE = 256 };

// The text for the directive after a '%', which *cursor is moved past; NULL if it is none.
static const char *expand_directive(const char **cursor, char buffer[PIECE_SIZE]) {
  switch (*(*cursor)++) {
  case '%': return "%";
  case 'p': snprintf(buffer, PIECE_SIZE, "%d", getpid()); return buffer;
  case 'h': gethostname(buffer, PIECE_SIZE); return buffer;
  case 'q': {
    int length = 0;
    if (sscanf(*cursor, "{%255[^}]}%n", buffer, &length) != 1 || length == 0)
      return NULL;
    *cursor += length;
    const char *value = secure_getenv(buffer);
    return value ? value : "";
  }
  default: return NULL;
  }
}

// Adds the text at *used, with each % doubled if it is to be part of a pattern.
static bool append(char *path, size_t size, size_t *used, const char *text, bool escapes) {
  for (; *text; text++)
    for (int times = escapes && *text == '%' ? 2 : 1; times > 0; times--) {
      if (*used + 1 >= size)
        return false;
      path[(*used)++] = *text;
      path[*used] = '\0';
    }
  return true;
}

static bool expand(const char *pattern, char *path, size_t size, bool only_variables) {
  size_t used = 0;
  path[0] = '\0';
  while (*pattern) {
    char buffer[PIECE_SIZE] = {*pattern++};
    bool is_expanded = buffer[0] == '%' && !(only_variables && (*pattern == 'p' || *pattern == 'h'));
    const char *piece = is_expanded ? expand_directive(&pattern, buffer) : buffer;
    if (!piece || !append(path, size, &used, piece, is_expanded && only_variables))
      return false;
  }
  return true;
}

bool path_pattern_expand(const char *pattern, char *path, size_t size) {
  return expand(pattern, path, size, false);
}

bool path_pattern_fix_variables(char pattern[SETTING_MAX_TEXT]) {
  char fixed[SETTING_MAX_TEXT];
  return expand(pattern, fixed, sizeof fixed, true) && memcpy(pattern, fixed, strlen(fixed) + 1);
}

bool path_pattern_folder_varies(const char *pattern) {
  const char *directive = strchr(pattern, '%');
  return directive && (strchr(directive, '/') || strstr(directive, "%q"));
}

void path_make_absolute(char path[SETTING_MAX_TEXT], bool is_pattern) {
  char directory[SETTING_MAX_TEXT];
  bool starts_with_variable = is_pattern && strncmp(path, "%q", 2) == 0;
  if (!path[0] || path[0] == '/' || starts_with_variable || !getcwd(directory, sizeof directory))
    return;
  char joined[SETTING_MAX_TEXT];
  size_t used = 0;
  if (append(joined, sizeof joined, &used, directory, is_pattern) &&
      append(joined, sizeof joined, &used, "/", false) && append(joined, sizeof joined, &used, path, false))
    memcpy(path, joined, used + 1);
}
