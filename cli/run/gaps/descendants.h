// Looks at the processes below this one, for HIP that runs where hiperr does not see it.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "cli/analysis/gaps.h"

// Before the first command starts: makes its orphans this process's children, which it must then reap.
void descendants_adopt(void);

// The process, its group and its descendants belong to no run.
void descendants_disown(pid_t pid);

// While set, the process, its group and its descendants belong to another run, and are not waited for.
void descendants_set_apart(pid_t pid, bool is_apart);

// While a command runs: looks for processes that have loaded a runtime without hiperr. Returns after how many
// milliseconds, well below a second, to call it again.
int descendants_look(void);

// The programs that those looks have found, as a text set.
GHashTable *descendants_unfollowed(void);

// After a command has ended: gives those that may yet use HIP a moment to end, and makes a gap of the rest.
void descendants_await(struct gaps *gaps);
