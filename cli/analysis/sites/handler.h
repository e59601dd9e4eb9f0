// Finds the frame that decides about an error, beyond the functions that only hand it on.
#pragma once

#include "cli/analysis/sites/stack.h"

// An index among the stack's frames. The functions and files that match one of `globs` hand any error on.
size_t find_handler(const struct stack *stack, int error, char **globs);

bool is_skipped(char **globs, const struct frame *frame);
