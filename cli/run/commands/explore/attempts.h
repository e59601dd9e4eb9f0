// The allocation sites of an exploration, and what came of failing each.
#pragma once

#include "cli/analysis/findings/report.h"
#include "cli/run/commands/explore/allocation_sites.h"

// From worst to best, as they are listed.
enum attempt_result {
  RESULT_CRASHES,
  RESULT_TIMED_OUT,
  RESULT_LEFT_BEHIND,
  RESULT_IGNORED,
  RESULT_NOT_REACHED,
  RESULT_NOT_TRIED,
  RESULT_STOPS,
  RESULT_CLEARED,
  RESULT_COUNT
};

struct attempt {
  struct allocation allocation; // first, so that a list of attempts is one of sites
  const struct attempt *after;  // the failure that leads to this site, if it is a retry or a fallback
  size_t depth;                 // how many sites fail in its run
  const char *keys;             // their HIPERR_EXPLORE; the texts are interned
  const char *name;
  enum attempt_result result;
  const char *end; // how its run ended; NULL if as without a failure
};

// Appends an attempt for each allocation (struct allocation), and names all attempts anew.
void attempts_add(GPtrArray *attempts, const GArray *allocations, const struct attempt *after);

// Its result and name, for a line of progress. The caller frees it.
char *attempt_describe(const struct attempt *attempt);

// Puts each one's result into the report, and makes gaps of those without one.
void attempts_report(const GPtrArray *attempts, struct report *report, struct gaps *gaps);

// Lists them by their results.
void attempts_print(const GPtrArray *attempts);
