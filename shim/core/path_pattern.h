#ifndef HIPERR_CORE_PATH_PATTERN_H
#define HIPERR_CORE_PATH_PATTERN_H

#include <stdbool.h>
#include <stddef.h>

// Expands %p (pid), %h (host), %q{VAR} and %%. False for any other %, or if the result does not fit.
bool path_pattern_expand(const char *pattern, char *path, size_t size);

#endif
