// Follows every path from a point of a program, with one machine, or with two side by side that have got
// different results. Where paths meet after a branch they are joined, which keeps what is true of all, so a
// walk takes a few passes over the code.
#pragma once

#include "cli/analysis/flow/step.h"

struct path {
  struct machine machines[2];
  struct action actions[2];            // what each is about to do
  struct code_address deciding_branch; // the branch at which the two last went apart, in a recorded function
  unsigned marks; // for the question's own use; where paths meet, they have the marks of both
  unsigned calls; // that were not entered
  unsigned reads; // of the stored error, that both made
  unsigned loops;
  bool is_apart;
};

enum walk_order { GO_ON, END_PATH, END_WALK };

// Which calls of the same binary's functions a walk follows, beyond those that get something of the result.
enum entering {
  ENTER_NO_OTHERS,
  ENTER_SMALL_WITH_POINTERS, // to private memory, which would otherwise escape
  ENTER_SMALL,
  ENTER_ALL,
};

struct walk {
  struct stepper stepper; // its context is also that of `visit`
  unsigned machine_count;
  enum entering entering;
  bool follows_handlers;  // for the exceptions that other functions may throw
  bool hides_reads;       // one machine may read the stored error while the other waits
  unsigned reads_kept;    // the stored error outlasts calls until both machines have read it this often
  unsigned runtime_marks; // of the results of the runtime's calls
  long steps_left;
  // Sees the actions before they are done. Those of two machines are done together, unless one is a branch, a
  // loop, a hidden read or a call that is entered; so it must end a path on which they are unlike.
  enum walk_order (*visit)(void *context, struct path *path);
};

// Takes over the path's machines. False if the walk ran out of steps.
bool walk_from(struct walk *walk, struct path *start);

// Whether an action is one that a machine can take alone.
bool walk_takes_alone(const struct walk *walk, const struct action *action);

// Leaves the machines of a path as they are after a call that is not followed, with a symbol for its result.
void walk_over_call(const struct walk *walk, struct path *path);
