// Merges the records of all processes into findings, notes and gaps, and decides the gate. The order of calls
// is report_new, report_add_file for each process, report_conclude, report_exit_status. A report is never
// freed.
#pragma once

#include "cli/analysis/findings/finding.h"
#include "cli/analysis/gaps.h"

enum site_status { SITE_PASSED, SITE_UNTESTED };

// What `hiperr explore` made of one allocation site. The texts are interned.
struct site_result {
  const char *keys; // for HIPERR_EXPLORE
  uint64_t bytes;   // 0 if unknown
  const struct site *site;
  const char *name;        // tells it from the others, as in "hipMalloc(4 MiB) at sort.hip:41 in Sort.Large"
  const char *outcome;     // a fixed word, such as "crashes"
  const char *detail;      // a sentence, such as how the run ended; may be NULL
  enum site_status status; // its JUnit case passes or is skipped
};

// One way in which the two runs of `hiperr compare` differ. The texts are interned.
struct difference {
  const char *test;        // NULL for the totals or the exit status
  const char *within;      // the test of CTest's that ran it, or NULL
  const char *outcomes[2]; // "passed", "exit status 1"
  const char *text;        // the sentence
  GPtrArray *causes;       // const struct finding *; may be empty
};

struct compare_result {
  const char *sides[2]; // "legacy", "sticky"
  const char *verdict;  // "same", "differs", "fails" or "none"
  const char *text;
  size_t tests;
  GArray *differences; // struct difference
};

// What was seen of the run.
struct coverage {
  size_t processes;                // that called HIP
  bool has_amd_runtime;            // false if all of them ran on CUDA
  uint64_t calls, reads, launches; // may be COUNT_UNKNOWN
  uint64_t failures;
  GHashTable *tests; // a text set: those in which a failure arose or was read
  size_t processes_without_gpu;
  bool kernels_were_skipped;
  GHashTable *running_calls; // a text set: the calls that were under way when a process ended
  const char *cut_short_by;  // NULL if the command ran to its end
};

struct report {
  struct report_options options;
  struct suppressions *suppressions; // these two may be NULL
  struct baseline *baseline;
  struct site_table *sites;

  unsigned run;
  struct coverage coverage;
  GHashTable *merged, *suppressed, *noted; // finding tables
  GHashTable *left_out;                    // the findings that the text only counts
  GHashTable *note_set;
  struct gaps *gap_set;
  GArray *site_results;             // struct site_result
  GHashTable *crashes;              // by the identity of its site, each `crash` as a struct incident
  struct compare_result comparison; // all zero but under compare

  // The writers read these, which report_conclude makes.
  GPtrArray *findings;     // const struct finding *, errors first
  GPtrArray *consequences; // the same, of those that are only listed under another
  GPtrArray *non_findings; // the same, of the failures that are only noted
  GPtrArray *gaps;         // const struct gap *
  GPtrArray *notes, *unused_suppressions;
};

// Reads the suppressions and the baseline. Call it before running a command, so that a mistake shows at once.
// NULL on failure.
struct report *report_new(const struct report_options *options, GError **error);

void report_add_file(struct report *report, const struct record_file *file);

// The files added from here on are of another run of the same command. A finding's counts are those of the
// run in which they are highest, not the sum.
void report_begin_rerun(struct report *report);

// For resolving the sites of records that are not merged.
struct site_table *report_sites(struct report *report);
struct gaps *report_gaps(struct report *report);
// Adds a gap to `gaps` if HIP was called and no process found a GPU, as then nothing could be judged.
void report_require_gpu(const struct report *report, struct gaps *gaps);
// Makes the last line say "the command was cut short by CAUSE", as in "signal 9 (Killed)".
void report_cut_short(struct report *report, const char *cause);
// Goes into the JSON and JUnit files, but neither into the text nor into the exit status.
void report_add_site_result(struct report *report, const struct site_result *result);
// The same for the result of compare. Its arrays must stay.
void report_set_comparison(struct report *report, const struct compare_result *comparison);
// Adds a `crash`: with the failures of `keys`, the last of them at `allocation`, the command ended with
// `ending`, as in "signal 6 (Aborted)". `file` is that of the process which allocated, or NULL. Call it
// before that run's files are added, so that the crash takes the place of a `lost`.
void report_add_crash(struct report *report, const struct record_file *file, const struct site *allocation,
                      uint64_t bytes, const char *ending, const char *keys);

size_t report_process_count(const struct report *report);
// The unsuppressed findings so far. Valid until more is added.
const GPtrArray *report_findings(struct report *report);
// Makes the text only count a finding that the caller has printed itself.
void report_leave_out(struct report *report, const struct finding *finding);

// Call it once, when all is added.
void report_conclude(struct report *report);

// Whether hiperr can vouch for the run: it saw a HIP call, and there is no gap or gaps are allowed.
bool report_can_vouch(const struct report *report);
// Whether it holds all findings of a whole run, so that it can take a baseline's place.
bool report_is_whole(const struct report *report);
// `status` if there is no gate or it passes, error_exitcode if a finding fails it, and otherwise 125 if the
// report cannot vouch for the run.
int report_exit_status(struct report *report, int status);
