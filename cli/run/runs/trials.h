// Repeated runs of one command, each with its own records, process group and time limit.
#pragma once

#include <sys/types.h>

#include "cli/analysis/frameworks/output.h"
#include "cli/run/options/interface.h"
#include "cli/run/processes/relay.h"
#include "cli/run/runs/runs.h"

struct trial {
  // The caller sets these. trial_clear frees the two lists.
  const char *name; // its folder's starts with it
  char **command;
  char **environment;
  bool quiet;     // its output goes to a file beside its records
  double timeout; // in seconds; 0 for none

  struct run run;
  struct outcomes *tests;
  int status; // as from waitpid
  bool timed_out;
  double seconds;

  pid_t pid;
  bool has_ended;           // only its output is left to pass on
  struct relay outputs[2];  // stdout and stderr
  gint64 started, deadline; // on GLib's monotonic clock
  bool ending;              // it has been told to, and is killed at the deadline
};

struct trials {
  struct run run; // holds the trials' own
  GPtrArray *running;
  int signals;
  int interrupted_by; // the signal that asked this process to end, which the running trials have got too
};

void trials_begin(struct trials *trials, const struct request *request);

// At most MAX_JOBS can be running.
void trials_start(struct trials *trials, struct trial *trial);

// Waits until one has ended. NULL if none is running.
struct trial *trials_wait(struct trials *trials);

// Gives the gaps of all its runs to the report.
void trials_end(struct trials *trials, struct report *report);
void trial_clear(struct trial *trial);

// How it ended, interned.
const char *trial_describe(const struct trial *trial);

// The same, if that was by a signal or its time limit; else NULL.
const char *trial_cut_short_by(const struct trial *trial);
