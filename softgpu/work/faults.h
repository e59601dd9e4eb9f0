// GPU faults, delivered as AMD's HSA runtime delivers them. HIP 7 takes one and then fails every call, unless
// core dumps are on. Otherwise the process aborts.
#pragma once

#include "softgpu/base/abi.h"
#include "softgpu/interpreter/interpreter.h"

// Whom to tell about the faults of a queue.
struct fault_route {
  hsa_agent_t agent;
  hsa_queue_t *queue;
  void (*callback)(hsa_status_t status, hsa_queue_t *queue, void *data);
  void *data;
};

// Tells HIP. The caller must not hold the monitor's lock.
void fault_deliver(const struct fault_route *route, const struct kernel_fault *fault);

// Tells HIP of a memory fault that did not happen, and says whether it listens for them.
bool fault_on_demand(void);

bool fault_has_occurred(void);
