// Merges the incidents of all processes into findings.
#ifndef HIPERR_CLI_REPORT_FINDING_H
#define HIPERR_CLI_REPORT_FINDING_H

#include "cli/report/history.h"
#include "cli/report/report.h"

struct process {
  size_t number; // from 1, in the order of merging: pids repeat across hosts and over time
  const char *host;
  const char *program;
  int rank; // -1 if it has none
};

// docs/reports.md says what goes into each part.
struct fingerprint {
  uint64_t names;
  uint32_t source;       // 0 if the source is not at hand
  unsigned ordinal;      // among the findings with the same names and source
  unsigned name_ordinal; // among those with the same names
};

struct finding {
  struct incident first; // its count and flags cover all the incidents
  size_t process_count;
  size_t last_process;
  GHashTable *tests, *hosts, *programs; // text sets
  GArray *ranks;                        // int
  struct fingerprint fingerprint;
  bool in_baseline;
};

GHashTable *finding_table_new(void);
void finding_table_add(GHashTable *table, const struct incident *incident, const struct process *process);
// By kind, then by where they are in the source. Also sorts each one's ranks, and drops the repeated ones.
GPtrArray *finding_table_sorted(GHashTable *table);

enum severity kind_severity(enum kind kind);
// Whether it is new, and severe enough to fail a gate.
bool finding_fails(const struct finding *finding, const struct report_options *options);

#endif
