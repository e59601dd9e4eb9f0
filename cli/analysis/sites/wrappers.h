// The frames between a line that calls HIP and the runtime: the headers' wrappers and the compilers' stubs.
#pragma once

#include "cli/analysis/sites/frame.h"

// How many of the frames, which start with the innermost, are such. Never all.
size_t count_wrappers(const struct frame *frames, size_t count, const char *call);

// False also for HIP on its NVIDIA platform.
bool is_written_in_cuda(const struct frame *frames, size_t wrappers, const char *call);
