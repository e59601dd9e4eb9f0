// The findings of an earlier JSON report, which do not fail a gate.
#pragma once

#include "cli/analysis/findings/finding.h"

enum { JSON_REPORT_VERSION = 1 };

// NULL on failure.
struct baseline *baseline_read(const char *path, GError **error);

// Sets `in_baseline` of the findings, which have their fingerprints.
void baseline_mark(const struct baseline *baseline, const GPtrArray *findings);
