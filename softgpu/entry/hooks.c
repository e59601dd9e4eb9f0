// What the software GPU exports beside HSA.
#include "softgpu/api/hooks.h"

#include "softgpu/base/monitor.h"
#include "softgpu/base/observer.h"
#include "softgpu/card/card.h"
#include "softgpu/memory/history.h"
#include "softgpu/work/faults.h"
#include "softgpu/work/kernel_runs.h"
#include "softgpu/work/scheduler.h"

void softhsa_hold(int on) {
  scheduler_hold(on);
}

int softhsa_fault(void) {
  return fault_on_demand();
}

const char *softhsa_why_kernels_are_skipped(void) {
  return *card()->why_kernels_are_skipped ? card()->why_kernels_are_skipped : NULL;
}

uint64_t softhsa_instruction_count(void) {
  monitor_lock();
  uint64_t count = kernels_instruction_count();
  monitor_unlock();
  return count;
}

// A wrong setting is left for hsa_init to name, as this process may never start HIP.
const struct softhsa_hints *softhsa_observe(const struct softhsa_observer *new_observer) {
  static const struct softhsa_hints hints = {history_allocated, history_freeing, card_check_code,
                                             scheduler_await_kernels};
  struct settings now;
  char problem[1];
  settings_parse(&now, problem, sizeof problem);
  if (!now.checks)
    return NULL;
  observer = new_observer;
  return &hints;
}
