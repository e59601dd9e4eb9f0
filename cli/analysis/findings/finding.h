// Merges the incidents of all processes into findings.
#pragma once

#include "cli/analysis/findings/report_options.h"

struct process {
  size_t number; // from 1, in the order of merging: pids repeat across hosts and over time
  unsigned run;  // of the same command
  const char *host;
  const char *program;
  int rank; // -1 if it has none
};

// docs/dev/judging.md says what goes into each part.
struct fingerprint {
  uint64_t names;
  uint32_t source;       // 0 if the source is not at hand
  unsigned ordinal;      // among the findings with the same names and source
  unsigned name_ordinal; // among those with the same names
};

struct finding {
  struct incident first; // its count and flags cover all the incidents
  size_t process_count;
  struct run_counts {
    unsigned run;
    uint64_t count;
    size_t process_count, last_process;
  } latest;                                          // the run that is being merged
  GHashTable *tests, *test_types, *hosts, *programs; // text sets
  GHashTable *origins;                               // the set of the incidents' origins
  GArray *ranks;                                     // int
  struct fingerprint fingerprint;
  GHashTable *causes; // the findings under which its incidents are listed
  bool stands_alone;  // one of its incidents is listed under none
  bool in_baseline;
  bool has_unnamed_reader; // it was read outside any known test
};

GHashTable *finding_table_new(void);
// Returns the finding that the incident belongs to.
struct finding *finding_table_add(GHashTable *table, const struct incident *incident,
                                  const struct process *process);
// Errors first, and of those the ones that HIP 7 changes; then by kind, and by their place in the source.
// Also sorts each one's ranks, and drops the repeated ones.
GPtrArray *finding_table_sorted(GHashTable *table);

// Whether either end ran in this test, named as GoogleTest prints it ("Prefix/Suite/0.Name/3") or by pytest's
// id.
bool finding_involves_test(const struct finding *finding, const char *test);
// Whether it occurred in this program: the same path, or the same file name if `program` has no slash.
bool finding_involves_program(const struct finding *finding, const char *program);
// Whether it has a reader to which the two rules give different answers.
bool finding_changes_a_read(const struct finding *finding);
// Whether it is about another difference between HIP's releases than their rules.
bool finding_depends_on_release(const struct finding *finding);
// Whether it is new, and severe enough to fail a gate.
bool finding_fails(const struct finding *finding, const struct report_options *options);
