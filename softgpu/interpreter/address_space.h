// Checks a kernel's addresses and finds their place in the host's memory.
#pragma once

#include "checks/bounds.h"

// Each step has a window of its own, more or less, which nearly always still fits.
ALWAYS_INLINE struct window *window_of(const struct wave *wave, const struct step *step,
                                       enum direction direction) {
  return &wave->group->windows.in_bounds[direction][(uintptr_t)step / sizeof *step % WINDOWS];
}

ALWAYS_INLINE bool window_holds(const struct window *window, uint64_t address, unsigned size) {
  uint64_t offset = address - window->start;
  return offset < window->size && window->size - offset >= size;
}

// Moves the step's window to the allocation or LDS that holds an address; false if there is none.
bool move_window(struct wave *wave, const struct step *step, uint64_t address, enum direction direction);

// These two note what is out of bounds, so their callers end with report_overrun.

// Where an access to global memory or LDS lies. Beyond the LDS, that is a place that holds zeros. NULL after
// a fault.
char *host_address(struct wave *wave, const struct step *step, const struct lane_access *access);

// Copies between a buffer and one lane's view of any flat address. False after a fault.
bool access_flat(struct wave *wave, const struct step *step, const struct lane_access *access, void *buffer);

// Describes the fault, with words to follow the access's, and gives STOP_FAULT.
enum stop refuse_access(struct wave *wave, const struct step *step, const struct lane_access *access,
                        enum kernel_fault_kind kind, const char *why);

ALWAYS_INLINE uint64_t lds_address(uint32_t offset) {
  return (uint64_t)SHARED_APERTURE_HIGH << 32 | offset;
}

ALWAYS_INLINE uint64_t private_address(uint32_t offset) {
  return (uint64_t)PRIVATE_APERTURE_HIGH << 32 | offset;
}

// Where a lane's byte lies in its wave's scratch memory.
ALWAYS_INLINE uint32_t scratch_offset(uint32_t offset, uint32_t lane) {
  return (offset & ~3U) * LANES + lane * 4 + (offset & 3);
}
