// The inside of a report, for this folder only.
#pragma once

#include "cli/output/writers/contents.h"

struct report {
  struct report_options options;
  struct suppressions *suppressions; // these two may be NULL
  struct baseline *baseline;
  struct site_table *sites;
  GHashTable *visited;

  struct sources *sources;
  struct coverage coverage;
  unsigned run;
  GHashTable *findings; // finding tables
  GHashTable *suppressed;
  GPtrArray *sorted;    // made by report_findings
  GHashTable *left_out; // findings
  GHashTable *notes;    // a text set
  struct gaps *gaps;
  GArray *site_results;
};
