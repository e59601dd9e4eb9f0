#include "shim/output/launch.h"

#include "common/model.h"
#include "shim/loader/platform_calls.h"

// After these the runtime has not accepted the handle, and asking for its name would follow a wild pointer.
static bool may_be_a_wild_handle(int result) {
  enum { INVALID_DEVICE_FUNCTION = 98, INVALID_HANDLE = 400, CONTEXT_IS_DESTROYED = 709 };
  return result == INVALID_DEVICE_FUNCTION || result == INVALID_HANDLE || result == CONTEXT_IS_DESTROYED ||
         result == ERROR_NO_DEVICE || result == ERROR_NO_DRIVER;
}

const char *launch_kernel_name(const struct call *call, int result) {
  unsigned role = call_role(call);
  if (!role_launches(role))
    return NULL;
  bool is_configured = role == ROLE_LAUNCH_CONFIGURED || role == ROLE_LAUNCH_HANDLE_CONFIGURED;
  bool is_handle = role == ROLE_LAUNCH_HANDLE || role == ROLE_LAUNCH_HANDLE_CONFIGURED;
  const void *kernel = call_pointer(call, is_configured ? CONFIGURED_KERNEL : LAUNCH_KERNEL);
  if (!kernel || (is_handle && may_be_a_wild_handle(result)))
    return NULL;
  return platform_kernel_name(kernel, is_handle);
}
