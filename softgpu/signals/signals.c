#include "signals.h"

#include "softgpu/base/agents.h"
#include "softgpu/base/monitor.h"
#include "softgpu/base/objects.h"
#include "softgpu/memory/address_map.h"
#include "softgpu/memory/pages.h"

#include <hsa/amd_hsa_signal.h>
#include <sys/queue.h>

struct signal {
  amd_signal_t shared; // first, as HIP reads it through the handle
  uint64_t mailbox;    // where a kernel leaves a note before it interrupts the host
  unsigned references;
  STAILQ_ENTRY(signal) link;
};

// HIP destroys a finished signal even while a waiting packet names it. So destroyed signals stay readable,
// and are reused oldest first.
static STAILQ_HEAD(, signal) spares = STAILQ_HEAD_INITIALIZER(spares);

static struct signal *signal_of(hsa_signal_t handle) {
  return (struct signal *)handle.handle;
}

static volatile hsa_signal_value_t *value_of(hsa_signal_t signal) {
  return &signal_of(signal)->shared.value;
}

hsa_signal_value_t signal_value(hsa_signal_t signal) {
  return __atomic_load_n(value_of(signal), __ATOMIC_ACQUIRE);
}

bool condition_holds(hsa_signal_value_t value, hsa_signal_condition_t condition, hsa_signal_value_t operand) {
  switch (condition) {
  case HSA_SIGNAL_CONDITION_EQ: return value == operand;
  case HSA_SIGNAL_CONDITION_NE: return value != operand;
  case HSA_SIGNAL_CONDITION_LT: return value < operand;
  default: return value >= operand;
  }
}

bool signals_done(const hsa_signal_t *signals, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (signals[i].handle && signal_value(signals[i]) != 0)
      return false;
  return true;
}

void signal_add(hsa_signal_t signal, hsa_signal_value_t value) {
  __atomic_fetch_add(value_of(signal), value, __ATOMIC_ACQ_REL);
}

void signal_complete(hsa_signal_t signal, uint64_t start_time) {
  if (!signal.handle)
    return;
  amd_signal_t *shared = &signal_of(signal)->shared;
  shared->start_ts = start_time;
  shared->end_ts = nanoseconds_now() + 1;
  signal_add(signal, -1);
}

void signal_retain(hsa_signal_t signal) {
  signal_of(signal)->references++;
}

void signal_release(hsa_signal_t handle) {
  struct signal *signal = signal_of(handle);
  if (--signal->references == 0)
    STAILQ_INSERT_TAIL(&spares, signal, link);
}

// Kernels reach signals for host calls and for hipStreamWaitValue.
static struct signal *new_signal(void) {
  static struct signal *page;
  static size_t left;
  if (!left) {
    page = allocated(pages_take((hsa_agent_t){CPU_AGENT}, PAGE_BYTES));
    left = PAGE_BYTES / sizeof *page;
    address_map_add((struct range){.kind = RANGE_INTERNAL, .base = (char *)page, .size = PAGE_BYTES});
  }
  return &page[--left];
}

hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                               const hsa_agent_t *consumers, hsa_signal_t *handle) {
  monitor_lock();
  struct signal *signal = STAILQ_FIRST(&spares);
  if (signal)
    STAILQ_REMOVE_HEAD(&spares, link);
  else
    signal = new_signal();
  *signal = (struct signal){.shared = {.kind = AMD_SIGNAL_KIND_USER,
                                       .value = initial_value,
                                       .event_mailbox_ptr = (uintptr_t)&signal->mailbox},
                            .references = 1};
  monitor_unlock();
  handle->handle = (uintptr_t)signal;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                                   const hsa_agent_t *consumers, uint64_t attributes, hsa_signal_t *signal) {
  return hsa_signal_create(initial_value, num_consumers, consumers, signal);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  if (!signal.handle)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  monitor_lock();
  signal_release(signal);
  monitor_unlock();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal, volatile hsa_signal_value_t **value_ptr) {
  *value_ptr = value_of(signal);
  return HSA_STATUS_SUCCESS;
}

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal) {
  return signal_value(signal);
}

void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  __atomic_store_n(value_of(signal), value, __ATOMIC_RELEASE);
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t *time) {
  const amd_signal_t *shared = &signal_of(signal)->shared;
  return ANSWER(time, hsa_amd_profiling_dispatch_time_t, shared->start_ts, shared->end_ts);
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t *time) {
  const amd_signal_t *shared = &signal_of(signal)->shared;
  return ANSWER(time, hsa_amd_profiling_async_copy_time_t, shared->start_ts, shared->end_ts);
}
