// A run's record folder from its start to its report, and the gaps that lie outside the records.
#pragma once

#include "cli/output/report/report.h"
#include "cli/run/runs/run_file.h"

struct run {
  char *folder;
  struct run_summary summary;
  struct gaps *gaps;
  struct roll_call *roll; // NULL until run_enter
};

// `parent` and `prefix` are as for new_record_folder.
struct run run_begin(const char *parent, const char *prefix, char **command);

// Makes a command record in this run. Takes over the environment, as g_environ_setenv does.
char **run_enter(struct run *run, char **environment);

// Ends a run inside another, which takes over its gaps. Its folder is there afterwards, and stays the
// caller's to free.
void run_end_within(struct run *run, struct run *outer);

// The same for the outermost run, whose gaps are stored with it. They and its records go to the report.
void run_end(struct run *run, struct report *report);

// Tells the report of the runs that have ended in and below a folder: their gaps, and which saw nothing.
void stored_runs_judge(const char *folder, struct report *report);
