// One cause is one finding: what only follows from another incident of its process is listed under that one.
#pragma once

#include "cli/analysis/judge/incident.h"

// Takes such incidents out of the array of struct incident, and adds labels for them to their causes.
void fold_consequences(GArray *incidents);
