// One finding, as a terminal shows it. All text from here is safe to print.
#pragma once

#include "cli/analysis/findings/finding.h"

#include <stdio.h>

void add_line(GString *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool wants_colour(FILE *out);
void add_finding_text(GString *text, const struct finding *finding, bool name_programs, bool in_colour);

// Without colour.
char *finding_text(const struct finding *finding);
void finding_print(const struct finding *finding, FILE *out);
