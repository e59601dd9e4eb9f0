#include <stddef.h>

#include "shim/base/environment.h"
#include "shim/base/thread.h"
#include "shim/loader/platform_calls.h"
#include "shim/loader/runtime.h"

const char *platform_kernel_name(const void *kernel, bool is_handle) {
  // The form for a handle takes no stream, and ignores it.
  const char *(*name_of)(const void *kernel, void *stream) =
      runtime_export(is_handle ? "hipKernelNameRef" : "hipKernelNameRefByPtr");
  return name_of ? name_of(kernel, NULL) : NULL;
}

// The runtime follows a handle unchecked. It looks a host function up, for which it must have started.
bool platform_names_before_launch(bool is_handle) {
  return !is_handle && thread_clock() > 0;
}

bool platform_kernel_limits(const void *kernel, bool is_handle, struct kernel_limits *limits) {
  enum { MAX_THREADS_PER_BLOCK = 0, MAX_DYNAMIC_SHARED_SIZE_BYTES = 8 };
  limits->threads_are_limited_by = "the kernel's launch bounds allow";
  if (is_handle) {
    int (*get)(int *value, int attribute, const void *kernel) =
        observed_runtime->own[FUNCTION_hipFuncGetAttribute];
    return get && get(&limits->threads, MAX_THREADS_PER_BLOCK, kernel) == ERROR_NONE &&
           get(&limits->shared_bytes, MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel) == ERROR_NONE;
  }
  struct { // hipFuncAttributes, with room to grow
    uint64_t others[3];
    int shared_bytes, threads;
    uint64_t more[28];
  } attributes = {0};
  int (*get)(void *attributes, const void *kernel) = observed_runtime->own[FUNCTION_hipFuncGetAttributes];
  bool is_answered = get && get(&attributes, kernel) == ERROR_NONE;
  limits->threads = attributes.threads;
  limits->shared_bytes = attributes.shared_bytes;
  return is_answered;
}

bool platform_launches_block(void) {
  enum { WAITS_AFTER_EACH_LAUNCH = 2 };
  return environment_number(VARIABLE_SERIALIZE) & WAITS_AFTER_EACH_LAUNCH ||
         (observed_runtime->traits.release >= RELEASE_6_0 && environment_number(VARIABLE_BLOCKING) == 1);
}

// Some of these codes also stand for a refused launch. After a fault every call fails, so another one tells.
bool platform_error_is_fault(int error) {
  enum {
    ILLEGAL_ADDRESS = 700,
    LAUNCH_TIMEOUT = 702,
    DEVICE_ASSERT = 710,
    LAUNCH_FAILURE = 719,
    UNKNOWN = 999
  };
  bool may_be = error == ILLEGAL_ADDRESS || error == LAUNCH_TIMEOUT || error == DEVICE_ASSERT ||
                error == LAUNCH_FAILURE || error == UNKNOWN;
  int (*get_device)(int *device) = observed_runtime->own[FUNCTION_hipGetDevice];
  int (*peek)(void) = observed_runtime->own[FUNCTION_hipPeekAtLastError];
  if (!may_be || observed_runtime->traits.release < RELEASE_7_0 || !get_device || !peek)
    return false; // earlier releases abort
  if (get_device(&(int){0}) == error)
    return true;
  peek(); // puts the stored error back into the last call's slot
  return false;
}

// Every release answers this call with that rare error, and does nothing else.
int platform_store_sentinel(void) {
  enum { CONTEXT_ALREADY_IN_USE = 216 };
  int (*set_flags)(int device, unsigned flags) = observed_runtime->own[FUNCTION_hipDevicePrimaryCtxSetFlags];
  return set_flags && set_flags(0, 0) == CONTEXT_ALREADY_IN_USE ? CONTEXT_ALREADY_IN_USE : 0;
}

// On a faulted GPU, HIP fails every call.
bool platform_fault_outlives_success(int error) {
  (void)error;
  return false;
}

enum { HSA_SUCCESS = 0, HSA_BREAK = 1, HSA_AGENT_INFO_DEVICE = 17, HSA_DEVICE_IS_GPU = 1 };
typedef int agent_question(uint64_t agent, int attribute, void *value);

static int stop_at_gpu(uint64_t agent, void *question) {
  int type = 0;
  bool is_answered = ((agent_question *)question)(agent, HSA_AGENT_INFO_DEVICE, &type) == HSA_SUCCESS;
  return is_answered && type == HSA_DEVICE_IS_GPU ? HSA_BREAK : HSA_SUCCESS;
}

// Without a GPU, HIP 5 fails with all sorts of codes. Asking it would erase the error, so HSA is asked.
bool platform_lacks_gpu(void) {
  if (observed_runtime->traits.release != RELEASE_5)
    return false;
  int (*iterate)(int (*)(uint64_t, void *), void *) = modules_find_export("hsa_iterate_agents");
  void *question = modules_find_export("hsa_agent_get_info");
  return iterate && question && iterate(stop_at_gpu, question) != HSA_BREAK;
}
