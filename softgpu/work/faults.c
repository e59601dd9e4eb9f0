#include "faults.h"

#include "softgpu/base/agents.h"

#include <stdlib.h>

// Only HIP 7 has one.
static hsa_amd_system_event_callback_t listener;
static void *listener_data;
static _Atomic bool has_occurred;

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback, void *data) {
  listener = callback;
  listener_data = data;
  return HSA_STATUS_SUCCESS;
}

static bool listener_takes_memory_fault(hsa_agent_t agent, uint64_t address) {
  hsa_amd_event_t event = {
      .event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT,
      .memory_fault = {agent, address, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT},
  };
  return listener && listener(&event, listener_data) == HSA_STATUS_SUCCESS;
}

void fault_deliver(const struct fault_route *route, const struct kernel_fault *fault) {
  static const int queue_errors[] = {
      [KERNEL_FAULT_APERTURE] = HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION,
      [KERNEL_FAULT_INSTRUCTION] = HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION,
      [KERNEL_FAULT_NOT_BUILT] = HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION,
      [KERNEL_FAULT_TRAP] = HSA_STATUS_ERROR_EXCEPTION,
      [KERNEL_FAULT_LAUNCH] = HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
  };
  has_occurred = true;
  if (fault->kind != KERNEL_FAULT_MEMORY && route->callback)
    route->callback(queue_errors[fault->kind], route->queue, route->data);
  else if (!listener_takes_memory_fault(route->agent, fault->address))
    abort();
}

bool fault_has_occurred(void) {
  return has_occurred;
}

bool fault_on_demand(void) {
  has_occurred = listener != NULL;
  listener_takes_memory_fault((hsa_agent_t){FIRST_GPU_AGENT}, 0);
  return listener != NULL;
}
