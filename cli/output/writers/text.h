// The report for a person.
#pragma once

#include "cli/output/writers/contents.h"

#include <stdio.h>

void write_text(const struct contents *contents, FILE *out);

// The parts of the text, for the formats that carry them too.
void add_gap_line(GString *text, const struct gap *gap);
void add_summary(GString *text, const struct contents *contents);
