// Prints a concluded report, and writes the files that its options name.
#pragma once

#include "cli/analysis/findings/report.h"
#include "cli/output/finding_text.h"
#include "cli/output/text.h"

// Whether those files can be written. It does not touch them, so call it before running a command.
bool outputs_check(const struct report_options *options, GError **error);
// A file that fails does not stop the others.
bool outputs_write(const struct report *report, GError **error);
