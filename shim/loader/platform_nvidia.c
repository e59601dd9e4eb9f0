#include <dlfcn.h>
#include <stddef.h>

#include "shim/base/environment.h"
#include "shim/loader/platform_calls.h"
#include "shim/loader/runtime.h"

// Unless it is sure to succeed, the runtime is not asked, as it would store the question's own failure.
const char *platform_kernel_name(const void *kernel, bool is_handle, bool is_launched) {
  typedef int name_question(const char **name, const void *kernel);
  static name_question *_Atomic ask_driver;
  if (is_handle && !ask_driver)
    ask_driver = (name_question *)modules_find_export("cuKernelGetName");
  name_question *ask = is_handle     ? ask_driver
                       : is_launched ? observed_runtime->own[FUNCTION_cudaFuncGetName]
                                     : NULL;
  const char *name = NULL;
  if (ask)
    return ask(&name, kernel) == ERROR_NONE ? name : NULL;
  Dl_info symbol;
  return !is_handle && dladdr(kernel, &symbol) && symbol.dli_saddr == kernel ? symbol.dli_sname : NULL;
}

// Only the compiler's own code passes a handle.
bool platform_names_before_launch(bool is_handle) {
  return is_handle;
}

bool platform_kernel_limits(const void *kernel, bool is_handle, struct kernel_limits *limits) {
  (void)is_handle; // the function takes either
  struct {         // cudaFuncAttributes, with room to grow
    uint64_t sizes[3];
    int threads, others[4], shared_bytes;
    uint64_t more[58];
  } attributes = {0};
  int (*get)(void *attributes, const void *kernel) = observed_runtime->own[FUNCTION_cudaFuncGetAttributes];
  bool is_answered = get && get(&attributes, kernel) == ERROR_NONE;
  *limits = (struct kernel_limits){attributes.threads, attributes.shared_bytes,
                                   "the kernel's launch bounds and registers allow"};
  return is_answered;
}

bool platform_launches_block(void) {
  return environment_number(VARIABLE_BLOCKING) == 1;
}

bool platform_error_is_fault(int error) {
  return platform_fault_outlives_success(error);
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
