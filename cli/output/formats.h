// The writers of files, each in a file of its own. A new format also takes a row in output.c.
#pragma once

#include "cli/analysis/findings/report.h"

#include <stdio.h>

// False if not everything could be written.
bool write_json(const struct report *report, FILE *out);
bool write_junit(const struct report *report, FILE *out);
bool write_sarif(const struct report *report, FILE *out);
