// Whether a command line may lead to HIP or CUDA, as far as its files tell.
#pragma once

#include "cli/run/processes/process_table.h"

// The real path of a plain file, as seen from the invocation's folder, interned; NULL if there is none.
const char *invocation_file(const struct invocation *invocation, const char *path);

// What ties it to HIP, as an interned predicate such as "uses HIP"; NULL if nothing does. That is its
// program, or, if that can start or load other code, a file that its arguments name. Code that cannot be read
// for it, such as a script, counts as a tie.
const char *tie_to_hip(const struct invocation *invocation);

// Whether the file is a program that neither uses HIP nor runs other code, whatever its arguments are.
bool never_reaches_hip(const char *path);

bool is_shell(const char *program);
