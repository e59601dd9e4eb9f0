// Baselines that release 0.1 wrote. No other file knows how they differ.
#pragma once

#include "cli/analysis/findings/finding.h"

#include <jansson.h>

struct baseline_v1 *baseline_v1_new(void);
// False for a finding that a later release wrote.
bool baseline_v1_take(struct baseline_v1 *baseline, const json_t *finding);
// Sets `in_baseline` of the findings that it holds, which are sorted by finding_table_sorted.
void baseline_v1_mark(const struct baseline_v1 *baseline, const GPtrArray *findings);
