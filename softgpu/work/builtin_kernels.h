// The kernels that HIP itself launches to fill and copy memory, as plain C. They work for every target and
// with SOFTHSA_EXECUTE=0, at the speed of memcpy, and spare a process the worker threads.
#pragma once

typedef void builtin_kernel(const void *arguments);

// NULL for any other kernel.
builtin_kernel *find_builtin_kernel(const char *name);
