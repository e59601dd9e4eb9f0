#include <dlfcn.h>
#include <stddef.h>

#include "shim/loader/modules.h"
#include "shim/loader/platform_calls.h"

// The driver is asked, not the runtime, which would store the question's own failure.
const char *platform_kernel_name(const void *kernel, bool is_handle) {
  if (!is_handle) {
    Dl_info symbol;
    return dladdr(kernel, &symbol) && symbol.dli_saddr == kernel ? symbol.dli_sname : NULL;
  }
  int (*get_name)(const char **name, const void *kernel) = modules_find_export("cuKernelGetName");
  const char *name = NULL;
  return get_name && get_name(&name, kernel) == 0 ? name : NULL;
}

// No success erases anything in CUDA, so each counts.
int platform_store_sentinel(void) {
  return 0;
}

bool platform_fault_outlives_success(int error) {
  enum {
    UNCORRECTABLE_ECC = 214,
    CONTAINED = 226,
    ILLEGAL_ADDRESS = 700,
    LAUNCH_TIMEOUT = 702,
    DEVICE_ASSERT = 710,
    HARDWARE_STACK = 714, // the first of the hardware exceptions
    LAUNCH_FAILURE = 719, // and the last
    TENSOR_MEMORY_LEAK = 721,
    MPS_CLIENT_TERMINATED = 810,
    EXTERNAL_DEVICE = 911,
  };
  switch (error) {
  case UNCORRECTABLE_ECC:
  case CONTAINED:
  case ILLEGAL_ADDRESS:
  case LAUNCH_TIMEOUT:
  case DEVICE_ASSERT:
  case TENSOR_MEMORY_LEAK:
  case MPS_CLIENT_TERMINATED:
  case EXTERNAL_DEVICE: return true;
  default: return error >= HARDWARE_STACK && error <= LAUNCH_FAILURE;
  }
}

// CUDA says so itself.
bool platform_lacks_gpu(void) {
  return false;
}
