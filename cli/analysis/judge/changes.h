// Judges the calls that behave otherwise from HIP 7.0 on. docs/changes.md gives the rules in prose.
#pragma once

#include "cli/analysis/judge/incident.h"

void changes_judge(const struct record_file *file, const struct history_observer *observer);

// Whether the failure is to give no finding of another kind: HIP 7 does not have it, or it only follows from
// a call that has a `changed` finding.
bool changes_remove_failure(const struct record_file *file, const struct entry *failure);

// For a hipErrorStreamCaptureInvalidated, the site of the call that invalidated the capture; else 0.
uint32_t changes_invalidating_site(const struct record_file *file, const struct entry *failure);
