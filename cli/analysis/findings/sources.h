// The lines of the source files that findings point at, where those are at hand.
#pragma once

#include "cli/analysis/findings/report_options.h"

struct source_line {
  uint64_t hash;  // of its text without blanks or a trailing comment
  unsigned width; // in characters
};

struct sources *sources_new(const struct report_options *options);

// NULL if the frame has no line, or its file is not at hand or too short.
const struct source_line *sources_line(struct sources *sources, const struct frame *frame);
