#include <dlfcn.h>
#include <stddef.h>

#include "shim/base/environment.h"
#include "shim/loader/platform_calls.h"
#include "shim/loader/runtime.h"

typedef int name_question(const char **name, const void *kernel);

// The runtime stores the question's own failure, so it is asked only while that can be cleared without loss.
static const char *ask_runtime(const void *function) {
  name_question *ask = (name_question *)observed_runtime->own[FUNCTION_cudaFuncGetName];
  int (*peek)(void) = observed_runtime->own[FUNCTION_cudaPeekAtLastError];
  int (*clear)(void) = observed_runtime->own[FUNCTION_cudaGetLastError];
  const char *name = NULL;
  if (!ask || peek() != ERROR_NONE || ask(&name, function) == ERROR_NONE)
    return name;
  clear();
  return NULL;
}

static const char *ask_driver(const void *handle) {
  static name_question *_Atomic ask;
  if (!ask)
    ask = (name_question *)modules_find_export("cuKernelGetName");
  const char *name = NULL;
  return ask && ask(&name, handle) == ERROR_NONE ? name : NULL;
}

const char *platform_kernel_name(const void *kernel, bool is_handle) {
  const char *name = is_handle ? ask_driver(kernel) : ask_runtime(kernel);
  Dl_info symbol;
  return !name && !is_handle && dladdr(kernel, &symbol) && symbol.dli_saddr == kernel ? symbol.dli_sname
                                                                                      : name;
}

// Only the compiler's own code passes a handle, and a host function is looked up.
bool platform_names_before_launch(bool is_handle) {
  (void)is_handle;
  return true;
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
