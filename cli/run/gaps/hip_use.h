// Whether a command line leads to HIP, as far as its files tell.
#pragma once

#include "cli/run/processes/process_table.h"

// The real path of a plain file, as seen from its folder, interned; NULL if there is none.
const char *invocation_file(const struct invocation *invocation, const char *path);

// The file that uses HIP or CUDA, interned; NULL if none is found. That is the program, if it is linked with
// a runtime, directly or not, or holds a runtime's name. If it is a script or can start or load other code,
// it is also any such file that its arguments and its scripts name.
const char *file_that_uses_hip(const struct invocation *invocation);
