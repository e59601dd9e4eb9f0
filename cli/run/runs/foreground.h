#pragma once

#include "cli/run/runs/runs.h"

// Runs a command as if this process were not there: on the same terminal and streams, in the same process
// group, and getting each signal once. Returns its wait status.
int run_in_foreground(char **command, char **environment, struct run *run);
