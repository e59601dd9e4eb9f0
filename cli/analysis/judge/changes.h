// Judges the calls that behave otherwise from HIP 7.0 on, which docs/changes.md lists.
#pragma once

#include "cli/analysis/records/record_file.h"

// Whether the failure is to give no finding of another kind: HIP 7 does not have it, or it only follows from
// a call that has a `changed` finding.
bool changes_remove_failure(const struct record_file *file, const struct entry *failure);

// For a hipErrorStreamCaptureInvalidated, the site of the call that invalidated the capture; else 0.
uint32_t changes_invalidating_site(const struct record_file *file, const struct entry *failure);
