#pragma once

#include "cli/run/options/interface.h"

// The real path of the HIP library that the value of a flag stands for, interned; NULL if `path` is. Ends the
// process if there is none.
const char *runtime_named(const char *flag, const char *path);

// The variables for the command: this process's own, with the libraries preloaded. `runtime` is from
// runtime_named. Free it with g_strfreev. Ends the process if a library is missing.
char **command_environment(const struct request *request, const char *runtime);
