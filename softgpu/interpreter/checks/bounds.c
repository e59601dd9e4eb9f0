#include "bounds.h"

struct kernel_fault fault_of_access(const struct wave *wave, const struct step *step,
                                    const struct lane_access *access, enum kernel_fault_kind kind) {
  struct kernel_fault fault = fault_of_lane(wave, step, access->lane, kind);
  fault.address = fault.access.address = access->address;
  fault.access.size = access->size;
  fault.access.is_write = access->direction == WRITE;
  if (access->address >> 32 == SHARED_APERTURE_HIGH)
    fault.limit = wave->group->lds_size;
  if (access->address >> 32 == PRIVATE_APERTURE_HIGH)
    fault.limit = wave->group->scratch_size;
  return fault;
}

// A compiler rounds an aligned load up to whole words, and a scalar load to a power of two of them.
static bool may_be_widened(const struct lane_access *access, uint64_t bytes_inside) {
  if (access->is_scalar && access->size >= 16)
    return bytes_inside > access->size / 2;
  return access->size >= 4 && access->address % 4 == 0 && bytes_inside > access->size - 4;
}

// Hand-written kernels clear registers by reading the LDS at an offset that no wrong index would give.
static bool reads_zeros_on_purpose(const struct lane_access *access) {
  enum { FAR = 1 << 20 };
  return access->address >> 32 == SHARED_APERTURE_HIGH && (uint32_t)access->address + FAR >= 2U * FAR;
}

void note_overrun(struct wave *wave, const struct step *step, const struct lane_access *access,
                  uint64_t first_outside) {
  struct kernel_fault *overrun = &wave->group->overrun;
  if (!wave->group->launch->checks_bounds)
    return;
  if (access->direction == READ &&
      (may_be_widened(access, first_outside - access->address) || reads_zeros_on_purpose(access)))
    return;
  if (overrun->count++ == 0) {
    *overrun = fault_of_access(wave, step, access, KERNEL_FAULT_BOUNDS);
    overrun->address = first_outside;
  }
}
