// All that a report says, in whatever format.
#pragma once

#include "cli/analysis/findings/finding.h"
#include "cli/analysis/findings/sources.h"
#include "cli/analysis/gaps.h"

enum site_status { SITE_PASSED, SITE_FAILED, SITE_UNTESTED };

// What `hiperr explore` made of one allocation site. The texts are interned.
struct site_result {
  const char *keys;        // for HIPERR_EXPLORE
  uint64_t bytes;          // 0 if unknown
  const struct site *site; // lives as long as the report
  const char *name;        // tells it from the others, as in "hipMalloc(4 MiB) at sort.hip:41 in Sort.Large"
  const char *outcome;     // a fixed word, such as "crashes"
  const char *detail;      // a sentence, such as how the run ended; may be NULL
  enum site_status status; // its JUnit case passes, fails or is skipped
};

// What was seen of the run.
struct coverage {
  size_t processes;
  bool has_amd_runtime;     // false if all of them ran on CUDA
  bool has_uncounted_calls; // records of version 1 do not count them
  uint64_t calls, reads, failures;
  GHashTable *tests; // a text set: those in which a failure arose or was read
  size_t processes_without_gpu;
  bool kernels_were_skipped;
  GHashTable *running_calls; // a text set: the calls that were under way when a process ended
  const char *cut_short_by;  // NULL if the command ran to its end
};

#define NO_CALLS_SEEN "no HIP call was seen"

struct contents {
  const struct report_options *options;
  const GPtrArray *findings; // const struct finding *, errors first
  GHashTable *left_out;      // the findings that the text only counts
  size_t suppressed;
  GPtrArray *gaps; // const struct gap *
  GPtrArray *notes;
  GPtrArray *unused_suppressions;
  const GArray *site_results; // struct site_result
  const struct coverage *coverage;
  bool can_vouch;
  struct sources *sources;
};
