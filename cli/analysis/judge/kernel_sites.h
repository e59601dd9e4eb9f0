// A place in a kernel, as a site: its frames are those of the device's code, and its call is "kernel".
#pragma once

#include "cli/analysis/sites/site.h"

// For a RECORD_STACK in code objects, which may be missing. The site lives for ever. `kernel` is its short
// name, and `launcher` the line that launched it; either may be NULL.
const struct site *kernel_site(const struct record_file *file, uint32_t stack, const char *kernel,
                               const struct frame *launcher);
