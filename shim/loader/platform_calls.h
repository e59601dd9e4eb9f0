// The questions that HIP and CUDA are asked in different ways. All leave the stored error alone, unless they
// say otherwise.
#pragma once

#include <stdbool.h>

// The mangled name of a kernel, or NULL.
const char *platform_kernel_name(const void *kernel, bool is_handle);

// Whether that may be asked before the runtime has seen the kernel in a launch.
bool platform_names_before_launch(bool is_handle);

struct kernel_limits {
  int threads, shared_bytes; // the most that a block can have; of shared memory, the dynamic part
  const char *threads_are_limited_by;
};

// Overwrites the runtime's slots. False if it does not say.
bool platform_kernel_limits(const void *kernel, bool is_handle, struct kernel_limits *limits);

// Whether the environment makes each launch wait for its kernel.
bool platform_launches_block(void);

// Whether a call or a read gave this error because a kernel has stopped the device.
bool platform_error_is_fault(int error);

// Makes the runtime store an error that means nothing, and returns it; 0 if it would not show a success.
int platform_store_sentinel(void);

// Whether the error means a faulted GPU although later calls may succeed. No rule may hide such an error.
bool platform_fault_outlives_success(int error);

// After a failure: whether the runtime has no GPU, although it may not have said so.
bool platform_lacks_gpu(void);
