// The report for a person.
#pragma once

#include "cli/analysis/findings/report.h"

#define NO_CALLS_SEEN "no HIP call was seen"

// The findings, the notes, the gaps and a summary, on stderr.
void print_report(const struct report *report);

// The parts of the text, for the formats that carry them too.
void add_gap_line(GString *text, const struct gap *gap);
void add_summary(GString *text, const struct report *report);
