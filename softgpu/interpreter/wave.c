#include "wave.h"

#include <stdarg.h>
#include <stdio.h>

const float opaque_one = 1;

unsigned wave_callers(const struct wave *wave, uint64_t callers[MAX_CALLERS]) {
  unsigned count = 0;
  for (; count < MAX_CALLERS && count < wave->call_depth; count++)
    callers[count] = wave->return_addresses[(wave->call_depth - 1 - count) % MAX_CALL_DEPTH];
  return count;
}

void find_thread(const struct group_shared *group, unsigned item, uint32_t thread[3]) {
  for (int i = 0; i < 3; i++) {
    thread[i] = item % group->shape[i];
    item /= group->shape[i];
  }
}

struct kernel_fault fault_of_lane(const struct wave *wave, const struct step *step, unsigned lane,
                                  enum kernel_fault_kind kind) {
  struct kernel_fault fault = {.kind = kind, .access.pc = wave->image + step->offset, .count = 1};
  memcpy(fault.workgroup, wave->group->id, sizeof fault.workgroup);
  fault.access.caller_count = wave_callers(wave, fault.access.callers);
  find_thread(wave->group, wave->number * wave->size + lane, fault.access.thread);
  return fault;
}

enum stop wave_fault(struct wave *wave, const struct step *step, enum kernel_fault_kind kind,
                     const char *format, ...) {
  struct kernel_fault *fault = &wave->group->fault;
  *fault = fault_of_lane(wave, step, first_active_lane(wave), kind);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fault->text, sizeof fault->text, format, arguments);
  va_end(arguments);
  return stop_at(wave, step, STOP_FAULT);
}

static uint32_t to_mxcsr(uint32_t mode) {
  static const uint32_t host_rounding[] = {0, 2, 1, 3}; // the two swap "up" and "down"
  unsigned denormals = mode >> MODE_DENORMAL_SHIFT;
  return DEFAULT_MXCSR | host_rounding[mode >> MODE_ROUND_SHIFT & 3] << MXCSR_ROUND_SHIFT |
         (denormals & 1 ? 0 : MXCSR_FLUSH_INPUTS) | (denormals & 2 ? 0 : MXCSR_FLUSH_RESULTS);
}

void wave_set_mode(struct wave *wave, uint32_t mode) {
  wave->mode = mode;
  wave->mxcsr = to_mxcsr(mode);
  wave->wide_mxcsr = to_mxcsr(mode >> MODE_WIDE_SHIFT);
}
