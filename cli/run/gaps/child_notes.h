// Judges the children that a run's processes started where hiperr could not follow.
#pragma once

#include "cli/analysis/gaps.h"

// Makes a gap of each child in the file that has to do with HIP.
void child_notes_judge(const char *path, struct gaps *gaps);

// Makes a gap of each program in the text set, which ran HIP without hiperr, unless notes have given a gap.
// Those name the cause, and do not depend on the moment of a look.
void unfollowed_programs_judge(GHashTable *programs, struct gaps *gaps);
