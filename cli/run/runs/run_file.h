// The file hiperr-run.json in a run's record folder. It keeps what only the launcher knew, for a later
// report.
#pragma once

#include <stdbool.h>

#include "cli/analysis/gaps.h"

#define RUN_FILE_NAME "hiperr-run.json"

// A run's place among the jobs or ranks that share its work, as one variable of its environment gave it.
struct shard_place {
  const char *variable; // NULL after the last
  int index, total;
};
enum { MAX_SHARD_PLACES = 4 };

struct run_summary {
  const char *command;
  bool finished;
  const char *cut_short_by; // NULL if the command ran to its end
  size_t record_files;      // in and below its folder, when it finished
  struct shard_place places[MAX_SHARD_PLACES + 1];
};

// Fills in the places from this process's environment.
void find_shard_places(struct run_summary *summary);

// `gaps` may be NULL. A failure shows later, as a run that did not finish or whose folder was emptied.
void run_file_write(const char *folder, const struct run_summary *summary, const struct gaps *gaps);

bool is_run_file(const char *path);

// Adds its gaps to `gaps`. The summary's texts are interned.
struct run_summary run_file_read(const char *path, struct gaps *gaps);
