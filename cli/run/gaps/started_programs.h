// What the files of the programs that were started with hiperr say about calls that it did not see.
#pragma once

#include "cli/analysis/gaps.h"

// Makes a gap if the program has a static runtime. `library_path` is its LD_LIBRARY_PATH.
void judge_started_program(const char *path, const char *library_path, struct gaps *gaps);

// For a command in which no HIP call was seen: makes a gap that says why. `command` is its first word, and
// `variables` are those that it got.
void explain_no_calls(const char *command, char **variables, struct gaps *gaps);
