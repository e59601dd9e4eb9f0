// Starting a command, and ending as it did.
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

// So that the report's files are written even if nobody reads its text. Commands are not affected.
void survive_broken_pipes(void);

// Blocks the signals that are meant for the command, and SIGCHLD, so that they can be waited for.
const sigset_t *hold_signals(void);

// Drops those that came too late for the command, and lets further ones act on this process again.
void release_signals(void);

struct launch {
  char **command;
  char **environment;
  bool own_group;
  const int *streams; // its stdin, stdout and stderr; NULL for ours
};

// Needs the signals held; the command gets them as this process did. It is killed if this process is.
// Ends this process with 126 or 127 if the command cannot be executed.
pid_t start_process(const struct launch *launch);

// The time between SIGTERM and SIGKILL, in which a launcher such as mpirun can end its own processes.
enum { GRACE_US = 2 * G_USEC_PER_SEC };

// On GLib's monotonic clock; never, for 0 seconds.
gint64 deadline_after(double seconds);

// "a timeout after 4 s", interned.
const char *describe_timeout(double seconds);

// A child that has ended and is not yet reaped, or 0.
pid_t ended_child(void);

// A wait status as a shell gives it: 128 plus the number for a signal.
int shell_status(int wait_status);

// "exit status 1" or "signal 6 (Aborted)", interned.
const char *describe_status(int wait_status);

_Noreturn void die_by_signal(int number);
