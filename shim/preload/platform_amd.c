#include "preload/platform.h"

#include <stddef.h>

#include "preload/runtime.h"

const char *platform_kernel_name(const void *kernel, bool is_handle) {
  // The form for a handle takes no stream, and ignores it.
  const char *(*name_of)(const void *kernel, void *stream) =
      runtime_export(is_handle ? "hipKernelNameRef" : "hipKernelNameRefByPtr");
  return name_of ? name_of(kernel, NULL) : NULL;
}

// On a faulted GPU, HIP fails every call.
bool platform_fault_outlives_success(int error) {
  (void)error;
  return false;
}
