#include "wave.h"

#include <stdarg.h>
#include <stdio.h>

const float opaque_one = 1;

enum stop wave_fault(struct wave *wave, const struct step *step, enum kernel_fault_kind kind,
                     const char *format, ...) {
  struct kernel_fault *fault = &wave->group->fault;
  fault->kind = kind;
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
