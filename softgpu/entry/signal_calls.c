// Changing a signal, which may let work go on, and waiting for one.
#include "softgpu/base/monitor.h"
#include "softgpu/signals/handlers.h"
#include "softgpu/signals/signals.h"
#include "softgpu/work/scheduler.h"

// This also rings a queue's doorbell.
void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  monitor_lock();
  hsa_signal_silent_store_relaxed(signal, value);
  scheduler_run();
  monitor_unlock();
}

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  hsa_signal_store_screlease(signal, value);
}

void hsa_signal_add_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  monitor_lock();
  signal_add(signal, value);
  scheduler_run();
  monitor_unlock();
}

void hsa_signal_subtract_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  hsa_signal_add_relaxed(signal, -value);
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t operand, uint64_t timeout,
                                             hsa_wait_state_t wait_state) {
  uint64_t start = nanoseconds_now();
  monitor_lock();
  hsa_signal_value_t value = signal_value(signal);
  for (uint64_t waited = 0; !condition_holds(value, condition, operand) && waited < timeout;
       waited = nanoseconds_now() - start) {
    scheduler_wait(timeout - waited);
    value = signal_value(signal);
  }
  monitor_unlock();
  return value;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t operand, hsa_amd_signal_handler function,
                                          void *argument) {
  monitor_lock();
  bool added = handlers_add(signal, condition, operand, function, argument);
  scheduler_drain_at_exit();
  monitor_unlock();
  return added ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}
