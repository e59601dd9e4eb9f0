// Which GPUs a file has kernels for.
#pragma once

#include "cli/analysis/binary/binary.h"

// If the file has kernels, but none that a GPU such as "gfx90a:sramecc+:xnack-" can load: the targets that it
// has, between commas. NULL otherwise, or if they cannot be read. The caller frees it.
char *targets_if_none_fits(const struct binary *file, const char *gpu);
