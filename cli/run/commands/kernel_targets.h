// Which GPUs a file has kernels for.
#ifndef HIPERR_CLI_COMMANDS_KERNEL_TARGETS_H
#define HIPERR_CLI_COMMANDS_KERNEL_TARGETS_H

#include "cli/analysis/binary/elf_file.h"

// If the file has kernels, but none that a GPU such as "gfx90a:sramecc+:xnack-" can load: the targets that it
// has, between commas. NULL otherwise, or if they cannot be read. The caller frees it.
char *targets_if_none_fits(const elf_file *file, const char *gpu);

#endif
