// The steps around a report that the commands share. Those that cannot go on end the process.
#pragma once

#include "cli/run/options/interface.h"

struct report *begin_report(const struct request *request);
void merge_records(struct report *report, const char *folder);

// Looks at a folder without merging it. What is wrong with it shows when it is merged.
void visit_records(const char *folder, void (*visit)(const struct record_file *, void *), void *context);

// The entry that describes the file's process; NULL if that is lost, or the process made no call.
const struct entry *process_that_called(const struct record_file *file);

// False, with a gap, if the process ran on another HIP library than `runtime`. That may be NULL, for any.
bool ran_on_runtime(const struct entry *process, const char *runtime, struct gaps *gaps);
// Asks that of each process in the folder.
void check_runtimes(const char *folder, const char *runtime, struct gaps *gaps);

// Prints the report, writes its files and frees it. Returns `status`, unless a gate or a failure overrides
// it.
int finish_report(struct report *report, int status);

// If no HIP call was seen and the program's file shows why, says so.
void explain_silence(const struct report *report, const char *program);
