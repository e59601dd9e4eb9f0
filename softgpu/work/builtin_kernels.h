// The kernels that HIP itself launches to fill and copy memory, as plain C. They work for every target and
// with SOFTHSA_EXECUTE=0, at the speed of memcpy, and spare a process the worker threads.
#pragma once

#include "softgpu/memory/code_objects.h"

// Whether a kernel is one of those. They must run even where the program's kernels are skipped.
bool kernel_copies_or_fills(const struct kernel *kernel);

// With the monitor's lock held. Releases keep a kernel's name and change its arguments, so this is NULL also
// where those are not the ones that we know. The interpreter then runs the kernel.
const struct builtin *builtin_for(struct kernel *kernel);

void builtin_run(const struct builtin *builtin, const char *arguments);
