// Finds the incidents in one process's records. docs/findings.md says in prose what counts as one.
#pragma once

#include "cli/analysis/judge/incident.h"

// A process to judge, and where the results go.
struct judge {
  const struct record_file *file;
  struct site_table *sites;
  bool explains; // whether to say why, and to make a note of each failure that is handled rightly
  void *context;
  void (*found)(void *context, const struct incident *incident);
  // The rest may be NULL.
  void (*noted)(void *context, const struct incident *note);
  // Called for each site by which the history of a failure is judged.
  void (*relied_on)(void *context, const struct site *site);
  // Called in place of a verdict that would rest on code that is not at hand.
  void (*lacks_evidence)(void *context, const struct site *site);
};

// Each of these looks for some of the kinds, in a file of its own.
#define JUDGES(EACH) EACH(judge_histories) EACH(judge_changes) EACH(judge_allocations) EACH(judge_kernels)

#define DECLARE(function) void function(const struct judge *judge);
JUDGES(DECLARE)
#undef DECLARE

static inline void judge_process(const struct judge *judge) {
#define CALL(function) function(judge);
  JUDGES(CALL)
#undef CALL
}

// The site where it returns `error`; NULL if the records have no such site.
static inline const struct site *judge_site(const struct judge *judge, uint32_t id, int error) {
  return record_file_entry(judge->file, id, RECORD_SITE)
             ? site_table_find(judge->sites, judge->file, id, error)
             : NULL;
}
