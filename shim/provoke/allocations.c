#include "shim/provoke/allocations.h"

#include "common/model.h"
#include "common/record.h"
#include "shim/base/process.h"
#include "shim/base/thread.h"
#include "shim/output/recorder.h"
#include "shim/provoke/allocation_shape.h"
#include "shim/provoke/devices.h"
#include "shim/provoke/memory_limit.h"

// No device is this small, so smaller allocations need no question to the runtime.
#define SMALLEST_DEVICE (UINT64_C(16) << 20)

static bool is_at_explored_site(const struct call *call) {
  uint64_t key = settings.explore_key_count ? site_key(call) : 0;
  for (size_t i = 0; i < settings.explore_key_count; i++)
    if (key == settings.explore_keys[i])
      return true;
  return false;
}

static bool takes_device_memory(const struct call *call) {
  unsigned role = call_role(call);
  return call->bytes > 0 && role != ROLE_ALLOCATE_UNCOUNTED && role != ROLE_ALLOCATE_ARRAY;
}

// The device's size if the allocation exceeds it, else 0. The questions succeed, as did the call before them,
// so they leave the runtime's slots as they found them.
static uint64_t exceeded_device_size(const struct call *call) {
  if (!settings.record_dir[0] || !takes_device_memory(call) || call->bytes <= SMALLEST_DEVICE)
    return 0;
  if (call->is_captured && this_thread.pending)
    return 0; // that success is not stored, and ours would erase the error
  uint64_t size = device_size(device_asked_for(call));
  return call->bytes > size ? size : 0;
}

int allocation_run(struct call *call) {
  bool can_run_out = call->bytes > 0 || call_role(call) == ROLE_ALLOCATE_ARRAY;
  if (can_run_out && is_at_explored_site(call)) {
    allocation_clear_output(call);
    call->cause = FAILURE_INJECTED;
    call->is_made_up = true;
    return ERROR_OUT_OF_MEMORY;
  }
  bool is_limited = settings.memory_limit != MEMORY_LIMIT_NONE && takes_device_memory(call);
  int result = is_limited ? memory_limit_allocate(call) : call_run(call);
  if (result != ERROR_NONE || !can_run_out)
    return result;
  uint64_t exceeded = exceeded_device_size(call);
  if (exceeded || settings.lists_allocations)
    recorder_allocation(call, exceeded);
  return result;
}
