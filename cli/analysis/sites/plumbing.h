// The frames between a line that calls HIP and the runtime: the headers' wrappers and the compilers' stubs.
#pragma once

#include "cli/analysis/binary/symbols.h"

bool is_header_wrapper(const struct source_position *frame, const char *call);

// How many of the frames, which start with the innermost, are plumbing. Never all.
size_t count_plumbing(const struct source_position *frames, size_t count, const char *call);

// False also for HIP on its NVIDIA platform.
bool is_written_in_cuda(const struct source_position *frames, size_t plumbing, const char *call);
