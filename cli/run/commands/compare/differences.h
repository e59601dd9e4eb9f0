// What differs between two runs of a command, each beside the findings that explain it.
#pragma once

#include "cli/run/runs/trials.h"

// The names read as in "passes under legacy" or "fails on libamdhip64.so.7".
struct pair {
  const struct trial *trials[2];
  const char *names[2];
  bool are_runtimes; // and not two rules on one runtime
};

// How well a finding fits a difference, from worst to best.
enum fit {
  FIT_NOT_SOUGHT, // the difference follows from those before it
  FIT_NONE,
  FIT_POSSIBLE,
  FIT_COMMAND,
  FIT_PROGRAM,
  FIT_TEST,
  FIT_TEST_AND_PROGRAM
};

struct explained_difference {
  struct difference difference;
  enum fit fit; // of its causes
};

// Of struct explained_difference. Their causes hold until more is added to the report.
GArray *find_differences(const struct pair *pair, struct report *report);

// Whether a finding surely explains one of them.
bool is_any_explained(const GArray *differences);

// Removes those that no finding surely explains and that `earlier` lacks, and prints a note for each that
// came only once.
void keep_repeated_differences(GArray *differences, const GArray *earlier);

// The findings that it prints are left out of the report's text.
void print_differences(const GArray *differences, bool were_repeated, struct report *report);
