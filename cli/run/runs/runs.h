// A run's record folder from its start to its report, and the gaps that lie outside the records.
#pragma once

#include "cli/analysis/findings/report.h"
#include "cli/run/runs/run_file.h"

struct run {
  char *folder;
  const char *program; // the command's first word
  struct run_summary summary;
  struct gaps *gaps;
  struct record_status *status; // what its processes tell of their records; NULL until run_enter
  GPtrArray *files;             // the paths in and below its folder, after run_close
};

// `parent` and `prefix` are as for new_record_folder.
struct run run_begin(const char *parent, const char *prefix, char **command);

// Makes a command record in this run. Takes over the environment, as g_environ_setenv does.
char **run_enter(struct run *run, char **environment);

// When its processes have ended: lists its files, and makes gaps of the records that are missing.
void run_close(struct run *run);

// Ends a closed run inside another, which takes over its gaps.
void run_end_within(struct run *run, struct run *outer);

// Ends the outermost run, once the report has its records. Its gaps go to the report, and are stored with it.
void run_end(struct run *run, struct report *report);

void run_clear(struct run *run);

// folder_list, which ends the process if the folder cannot be read.
GPtrArray *list_files(const char *folder, GHashTable *visited, struct gaps *gaps);
