#pragma once

#include "cli/run/runs/runs.h"

// Runs a command as if this process were not there: on the same terminal and streams, in the same process
// group, and getting each signal once. Returns its wait status, or TIMED_OUT if it and all its descendants
// had to be ended after `timeout` seconds. That is 0 for no limit.
int run_in_foreground(char **command, char **environment, double timeout, struct run *run);

enum { TIMED_OUT = -1 };
