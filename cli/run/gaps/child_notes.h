// Judges the children that a run's processes started where hiperr could not follow.
#pragma once

#include "cli/analysis/gaps.h"

// Makes a gap of each child in the file that has to do with HIP.
void child_notes_judge(const char *path, struct gaps *gaps);
