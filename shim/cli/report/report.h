// Turns folders of records into findings, and prints and writes them: report_new, report_add_folder for each
// folder, report_print, report_write_files, report_exit_status. What a report hands out lives until
// report_free.
#ifndef HIPERR_CLI_REPORT_H
#define HIPERR_CLI_REPORT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum severity { SEVERITY_ERROR, SEVERITY_WARNING };

// All zero is the default: text on stderr, and no gate. The strings must outlive the report.
struct report_options {
  const char *json; // files to write
  const char *junit;
  const char *sarif;
  const char *suppressions; // files to read
  const char *baseline;
  const char *sysroot;     // searched for the binaries before their recorded paths
  const char *source_root; // SARIF paths are relative to it; by default the current folder
  bool gen_suppressions;
  int error_exitcode;    // 0 for no gate
  enum severity fail_on; // the least severe finding that fails the gate
};

struct report;
struct finding;

// Reads the suppressions and the baseline, and checks that the outputs can be written, without touching them.
// Call it before running a command, so that a mistake shows at once. NULL on failure.
struct report *report_new(const struct report_options *options, GError **error);
void report_free(struct report *report);

// Merges the records in a folder and below it; a file that was merged before is skipped. Fails only if the
// folder cannot be read: what is wrong with a record becomes a note in the report.
bool report_add_folder(struct report *report, const char *folder, GError **error);

// Prints the findings, the notes and a summary on stderr.
void report_print(struct report *report);
// Writes the files that the options name. One that fails does not stop the others.
bool report_write_files(struct report *report, GError **error);

// `status` if there is no gate or it passes, error_exitcode if a finding fails it, and 125 if it saw no HIP
// call or a record that could not be read might have held a finding. report_print has said why.
int report_exit_status(struct report *report, int status);

// The processes that called HIP.
size_t report_process_count(const struct report *report);
// Says that no HIP call was seen, and why that may be. report_print does this by itself.
void report_print_no_calls(FILE *out);

// The unsuppressed findings (const struct finding *), errors first. Valid until the next report_add_folder.
const GPtrArray *report_findings(struct report *report);
enum severity finding_severity(const struct finding *finding);
// Whether either end ran in this test, named as GoogleTest prints it ("Prefix/Suite/0.Name/3") or by pytest's
// id.
bool finding_involves_test(const struct finding *finding, const char *test);
// Whether it occurred in this program: the same path, or the same file name if `program` has no slash.
bool finding_involves_program(const struct finding *finding, const char *program);
// Whether it has a reader to which the two rules give different answers.
bool finding_changes_a_read(const struct finding *finding);
void finding_print(const struct finding *finding, FILE *out);
// Makes report_print only count a finding that the caller has printed itself.
void report_leave_out(struct report *report, const struct finding *finding);

struct allocation_site {
  uint64_t key;      // for HIPERR_EXPLORE
  uint64_t bytes;    // of the first occurrence
  const char *call;  // "hipMalloc"
  const char *place; // "sort.hip:41", or "libfoo.so+0x1234"; safe to print
  const char *test;  // NULL if unknown; safe to print
};

// These two look at one folder without merging it.

// The distinct allocations (struct allocation_site) of a HIPERR_EXPLORE=list run, in the order in which they
// first occurred. The caller frees the array. NULL if the folder cannot be read.
GArray *report_allocation_sites(struct report *report, const char *folder, GError **error);

// From best to worst.
enum injection_outcome {
  INJECTION_NOT_REACHED,
  INJECTION_CLEARED,     // seen and cleared before it could reach another check: correct code
  INJECTION_LEFT_BEHIND, // seen, but it gives a `stale` or `leak` finding
  INJECTION_IGNORED,     // never seen: a `lost` finding
};

// The worst that became of any injected failure.
enum injection_outcome report_injection_outcome(struct report *report, const char *folder);

#endif
