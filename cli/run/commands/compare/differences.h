// What differs between two runs of a command, each beside the findings that explain it.
#pragma once

#include "cli/run/runs/trials.h"

// The names read as in "passes under legacy" or "fails on libamdhip64.so.7".
struct pair {
  const struct trial *trials[2];
  const char *names[2];
  bool are_runtimes; // and not two rules on one runtime
};

// Returns whether the outcome is the same. The findings that it prints are left out of the report's text.
bool print_differences(const struct pair *pair, struct report *report);
