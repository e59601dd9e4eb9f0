#pragma once

#include "cli/analysis/binary/binary.h"
#include "cli/run/options/interface.h"
#include "softgpu/api/query.h"

// The real path of the HIP library that the value of a flag stands for, interned; NULL if `path` is. Ends the
// process if there is none.
const char *runtime_named(const char *flag, const char *path);

// The variables for the command: this process's own, with the libraries preloaded. `runtime` is from
// runtime_named. Free it with g_strfreev. Ends the process if a library is missing, or the software GPU
// refuses its settings.
char **command_environment(const struct request *request, const char *runtime);

// What the software GPU makes of this process's variables, and of the file's kernels unless that is NULL.
// Ends the process if it cannot be loaded.
struct softhsa_answer ask_soft_gpu(const struct binary *file);
