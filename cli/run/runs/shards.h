// The runs whose records `hiperr report` finds. A shard is a run that lies in no other.
#pragma once

#include "cli/analysis/findings/report.h"

// Tells the report of the shards in and below the folders: their stored gaps, which saw nothing or lack
// records, and whether some are missing.
void shards_judge(char **folders, struct report *report);
