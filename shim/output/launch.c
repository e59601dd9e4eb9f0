#include "shim/output/launch.h"

#include <string.h>

#include "common/model.h"
#include "shim/loader/platform_calls.h"

struct configuration { // hipLaunchConfig_t, cudaLaunchConfig_t and HIP_LAUNCH_CONFIG
  struct record_shape shape;
  uint64_t shared_bytes; // the last has padding in place of the upper half
  uint64_t stream;
};

static void read_six_sizes(const struct call *call, struct record_shape *shape) {
  for (unsigned i = 0; i < 3; i++) {
    uint64_t size = (uint32_t)call_word(call, 1 + i);
    shape->block[i] = (uint32_t)call_word(call, 4 + i);
    uint64_t unit = call_role(call) == ROLE_LAUNCH_WORK_ITEMS && shape->block[i] ? shape->block[i] : 1;
    shape->grid[i] = (uint32_t)((size + unit - 1) / unit);
  }
}

// Some functions take only 32 bits of shared bytes, so no more are read of any.
struct launch_arguments launch_arguments_of(const struct call *call) {
  unsigned role = call_role(call);
  struct launch_arguments launch = {.kernel = call_pointer(call, LAUNCH_KERNEL),
                                    .is_handle = role != ROLE_LAUNCH && role != ROLE_LAUNCH_CONFIGURED &&
                                                 role != ROLE_LAUNCH_PREPARED,
                                    .stream = UNKNOWN_STREAM};
  const struct configuration *configuration = call_pointer(call, 0);
  switch (role) {
  case ROLE_LAUNCH:
  case ROLE_LAUNCH_HANDLE:
    memcpy(launch.shape.grid, &call->registers[1], sizeof launch.shape.grid);
    memcpy(launch.shape.block, &call->registers[3], sizeof launch.shape.block);
    launch.shared_bytes = (uint32_t)call_word(call, 6);
    launch.stream = call_word(call, 7);
    break;
  case ROLE_LAUNCH_MODULE:
  case ROLE_LAUNCH_WORK_ITEMS:
    read_six_sizes(call, &launch.shape);
    launch.shared_bytes = (uint32_t)call_word(call, 7);
    launch.stream = call_word(call, 8);
    break;
  case ROLE_LAUNCH_CONFIGURED:
  case ROLE_LAUNCH_HANDLE_CONFIGURED:
    launch.kernel = call_pointer(call, CONFIGURED_KERNEL);
    if (!configuration)
      return launch;
    launch.shape = configuration->shape;
    launch.shared_bytes = (uint32_t)configuration->shared_bytes;
    launch.stream = configuration->stream;
    break;
  case ROLE_LAUNCH_PREPARED: return launch;
  case ROLE_LAUNCH_GRAPH: return (struct launch_arguments){.stream = call_stream(call, call_word(call, 1))};
  default: return (struct launch_arguments){.stream = UNKNOWN_STREAM};
  }
  launch.has_shape = true;
  launch.stream = call_stream(call, launch.stream);
  return launch;
}

// After these the runtime has not accepted the handle, and asking for its name would follow a wild pointer.
static bool may_be_a_wild_handle(int result) {
  enum { INVALID_DEVICE_FUNCTION = 98, INVALID_HANDLE = 400, CONTEXT_IS_DESTROYED = 709 };
  return result == INVALID_DEVICE_FUNCTION || result == INVALID_HANDLE || result == CONTEXT_IS_DESTROYED ||
         result == ERROR_NO_DEVICE || result == ERROR_NO_DRIVER;
}

const char *launch_kernel_name(const struct call *call, int result) {
  struct launch_arguments launch = launch_arguments_of(call);
  if (!launch.kernel || (launch.is_handle && may_be_a_wild_handle(result)))
    return NULL;
  return platform_kernel_name(launch.kernel, launch.is_handle);
}
