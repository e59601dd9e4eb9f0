// The questions that HIP and CUDA are asked in different ways. All leave the stored error alone, unless they
// say otherwise.
#pragma once

#include <stdbool.h>

// The mangled name of a kernel, or NULL.
const char *platform_kernel_name(const void *kernel, bool is_handle);

// Makes the runtime store an error that means nothing, and returns it; 0 if it would not show a success.
int platform_store_sentinel(void);

// Whether the error means a faulted GPU although later calls may succeed. No rule may hide such an error.
bool platform_fault_outlives_success(int error);

// After a failure: whether the runtime has no GPU, although it may not have said so.
bool platform_lacks_gpu(void);
