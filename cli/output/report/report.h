// Turns folders of records into findings, and prints and writes them: report_new, report_add_folder for each
// folder, report_print, report_write_files, report_exit_status. What a report hands out lives until
// report_free.
#pragma once

#include "cli/output/writers/contents.h"
#include "cli/output/writers/finding_text.h"

struct report;

// Reads the suppressions and the baseline, and checks that the outputs can be written, without touching them.
// Call it before running a command, so that a mistake shows at once. NULL on failure.
struct report *report_new(const struct report_options *options, GError **error);
void report_free(struct report *report);

// Merges the records in a folder and below it; a file that was merged before is skipped. Fails only if the
// folder cannot be read: what is wrong with a record becomes a gap.
bool report_add_folder(struct report *report, const char *folder, GError **error);

// The folders added from here on are of another run of the same command. A finding's counts are those of the
// run in which they are highest, not the sum.
void report_begin_rerun(struct report *report);

// For resolving the sites of records that are not merged.
struct site_table *report_sites(struct report *report);
// For gaps_add.
struct gaps *report_gaps(struct report *report);
// Adds a gap to `gaps` if HIP was called and no process found a GPU, as then nothing could be judged.
void report_require_gpu(const struct report *report, struct gaps *gaps);
// Makes the last line say "the command was cut short by CAUSE", as in "signal 9 (Killed)".
void report_cut_short(struct report *report, const char *cause);
// Goes into the JSON and JUnit files, but neither into the text nor into the exit status.
void report_add_site_result(struct report *report, const struct site_result *result);

// Prints the findings, the notes, the gaps and a summary on stderr.
void report_print(struct report *report);
// Writes the files that the options name. One that fails does not stop the others.
bool report_write_files(struct report *report, GError **error);

// Whether hiperr can vouch for the run: it saw a HIP call, and there is no gap or gaps are allowed.
bool report_can_vouch(const struct report *report);
// `status` if there is no gate or it passes, error_exitcode if a finding fails it, and otherwise 125 if the
// report cannot vouch for the run. report_print has said why.
int report_exit_status(struct report *report, int status);

// The processes that called HIP.
size_t report_process_count(const struct report *report);

// The unsuppressed findings (const struct finding *), errors first. Valid until the next report_add_folder.
const GPtrArray *report_findings(struct report *report);
// Makes report_print only count a finding that the caller has printed itself.
void report_leave_out(struct report *report, const struct finding *finding);
