// Names a finding in a way that survives a rebuild and moved lines. Users store these: they can never change.
#pragma once

#include "cli/analysis/findings/finding.h"
#include "cli/analysis/findings/sources.h"

// `findings` is sorted by finding_table_sorted.
void fingerprints_assign(const GPtrArray *findings, struct sources *sources);

// "NAMES-SOURCE-ORDINAL"
char *fingerprint_text(struct fingerprint fingerprint);
