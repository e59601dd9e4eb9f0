#include <stddef.h>

#include "shim/loader/platform_calls.h"
#include "shim/loader/runtime.h"

const char *platform_kernel_name(const void *kernel, bool is_handle) {
  // The form for a handle takes no stream, and ignores it.
  const char *(*name_of)(const void *kernel, void *stream) =
      runtime_export(is_handle ? "hipKernelNameRef" : "hipKernelNameRefByPtr");
  return name_of ? name_of(kernel, NULL) : NULL;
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
