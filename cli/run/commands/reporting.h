// The steps around a report that the commands share. Those that cannot go on end the process.
#pragma once

#include "cli/output/output.h"
#include "cli/run/options/interface.h"

struct report *begin_report(const struct request *request);

// Merges the record files among the paths, one at a time. `inspect` sees each first, unless it is NULL.
void merge_records(struct report *report, const GPtrArray *paths,
                   void (*inspect)(const struct record_file *, void *), void *context);

// The record files (struct record_file *) among the paths, all at once.
GPtrArray *load_records(const GPtrArray *paths, struct gaps *gaps);

// The entry that describes the file's process; NULL if that is lost, or the process made no call.
const struct entry *process_that_called(const struct record_file *file);

// False, with a gap, if the file's process called another HIP library than `runtime`. That may be NULL, for
// any.
bool ran_on_runtime(const struct record_file *file, const char *runtime, struct gaps *gaps);

// Prints the report and writes its files. Returns `status`, unless a gate or a failure overrides it.
int finish_report(struct report *report, int status);

// If no HIP call was seen and no gap says why, adds one that does. The arguments are as for explain_no_calls.
void explain_silence(struct report *report, const char *command, char **variables);
