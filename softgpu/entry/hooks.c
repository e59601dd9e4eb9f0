#include "softgpu/api/hooks.h"

#include "softgpu/base/monitor.h"
#include "softgpu/base/settings.h"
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
  settings_read();
  return settings.why_kernels_are_skipped;
}

uint64_t softhsa_instruction_count(void) {
  monitor_lock();
  uint64_t count = kernels_instruction_count();
  monitor_unlock();
  return count;
}
