#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/text.h"

// Expands %p (pid), %h (host), %q{VAR} and %%. False for any other %, or if the result does not fit.
bool path_pattern_expand(const char *pattern, char *path, size_t size);

// Expands only %q{VAR}, in place, so that no later expansion reads the environment.
bool path_pattern_fix_variables(char pattern[SETTING_MAX_TEXT]);

// Whether the folder that the pattern names can differ between processes.
bool path_pattern_folder_varies(const char *pattern);

// A program may change its directory. In a pattern, the directory's own % signs stay text.
void path_make_absolute(char path[SETTING_MAX_TEXT], bool is_pattern);
