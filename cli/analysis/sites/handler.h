// Finds the frame that decides about an error, beyond the functions that only hand it on.
#pragma once

#include "cli/analysis/sites/fate.h"

// Counts in the frames of the source, inlined ones too, from the innermost of `callers`. The search starts at
// `first`, and takes the functions and files that match one of `globs` to hand any error on.
size_t find_handler(struct callers callers, size_t first, int error, char **globs);

// Any of the names may be NULL.
bool is_skipped(char **globs, const char *function, const char *file, const char *module);
