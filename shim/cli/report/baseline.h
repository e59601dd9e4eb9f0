// The findings of an earlier JSON report, which no longer fail a gate.
#ifndef HIPERR_CLI_REPORT_BASELINE_H
#define HIPERR_CLI_REPORT_BASELINE_H

#include "cli/report/finding.h"

// A set of fingerprints. NULL on failure.
GHashTable *baseline_read(const char *path, GError **error);
bool baseline_holds(GHashTable *baseline, struct fingerprint fingerprint);

#endif
