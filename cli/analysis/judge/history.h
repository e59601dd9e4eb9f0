// Judges what became of each failure of one process. docs/findings.md gives the rules in prose.
#pragma once

#include "cli/analysis/judge/incident.h"

void history_judge(const struct record_file *file, const struct history_observer *observer);
