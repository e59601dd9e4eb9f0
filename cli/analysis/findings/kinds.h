// All that is particular to a kind of finding, apart from the judge that finds it.
#pragma once

#include "cli/analysis/judge/incident.h"

struct kind_row {
  const char *name;
  const char *summary, *description, *help; // of the kind as a whole, as a SARIF rule has them
  bool changes_a_read;                      // whether the two rules give its reader different answers
  struct verdict verdict;
  const char *meaning_on_cuda; // NULL if the verdict's holds there too
  // Adapts the verdict to one incident. May be NULL.
  void (*refine)(struct verdict *verdict, const struct incident *incident);
};

extern const struct kind_row kind_rows[KIND_COUNT];

const char *kind_name(enum kind kind);
const char *severity_name(enum severity severity);
struct verdict verdict_on(const struct incident *incident);
