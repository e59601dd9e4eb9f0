// Polls the processes below this one, for HIP that runs where hiperr does not see it.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "cli/analysis/gaps.h"

// Before the first command starts: makes its orphans this process's children, which it must then reap.
void descendants_adopt(void);

// The process, its group and its descendants belong to no run.
void descendants_ignore(pid_t pid);

// While a command is running, its group and its descendants are not waited for when another command ends.
void descendants_set_running(pid_t command, bool is_running);

// While a command runs: looks for processes that have loaded a runtime without hiperr. Returns after how many
// milliseconds, well below a second, to call it again.
int descendants_poll(void);

// Makes a gap of each program that the polls have found, unless another gap names it.
void descendants_add_gaps(struct gaps *gaps);

// After a command has ended: gives those that may yet use HIP a moment to end, and makes a gap of the rest.
void descendants_await(struct gaps *gaps);

// Sends the signal to all that are not ignored. Returns whether there were any.
bool descendants_signal(int number);
