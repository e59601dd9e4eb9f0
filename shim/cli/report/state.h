// The inside of a report, for this folder only.
#ifndef HIPERR_CLI_REPORT_STATE_H
#define HIPERR_CLI_REPORT_STATE_H

#include "cli/report/finding.h"

struct report {
  struct report_options options;
  struct suppressions *suppressions; // these two may be NULL
  GHashTable *baseline;
  struct site_table *sites;
  GHashTable *visited;

  size_t process_count;
  GHashTable *findings; // finding tables
  GHashTable *suppressed;
  GPtrArray *sorted;    // made by report_findings
  GHashTable *left_out; // findings
  GHashTable *notes;    // a text set
  bool incomplete;
};

// The notes in alphabetical order, then the unused suppressions in the order of their lines.
GPtrArray *report_notes(const struct report *report);

// Why a gate cannot vouch for the run, or NULL if it can.
const char *report_blind_spot(const struct report *report);

#endif
