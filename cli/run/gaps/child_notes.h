// Judges the library's notes on the programs that a run's processes started.
#pragma once

#include "cli/analysis/gaps.h"

// Makes a gap of each child in the file that may have used HIP out of hiperr's sight.
void child_notes_judge(const char *path, struct gaps *gaps);
