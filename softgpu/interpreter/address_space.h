// Checks a kernel's addresses and finds their place in the host's memory.
#pragma once

#include "wave.h"

enum direction { READ, WRITE };

// Each step has a window of its own, more or less, which nearly always still fits.
ALWAYS_INLINE struct window *window_of(const struct wave *wave, const struct step *step,
                                       enum direction direction) {
  return &wave->group->windows[direction][(uintptr_t)step / sizeof *step % WINDOWS];
}

ALWAYS_INLINE bool window_holds(const struct window *window, uint64_t address, unsigned size) {
  uint64_t offset = address - window->start;
  return offset < window->size && window->size - offset >= size;
}

// Moves the step's window to the global memory or LDS that holds an address; false if there is none.
bool move_window(struct wave *wave, const struct step *step, uint64_t address, enum direction direction);

// Where these bytes of global memory or LDS lie. NULL after a fault.
char *host_address(struct wave *wave, const struct step *step, uint64_t address, unsigned size,
                   enum direction direction);

// Copies between a buffer and one lane's view of any flat address. False after a fault.
bool access_flat(struct wave *wave, const struct step *step, unsigned lane, uint64_t address, void *buffer,
                 unsigned size, enum direction direction);

ALWAYS_INLINE uint64_t lds_address(uint32_t offset) {
  return (uint64_t)SHARED_APERTURE_HIGH << 32 | offset;
}

ALWAYS_INLINE uint64_t private_address(uint32_t offset) {
  return (uint64_t)PRIVATE_APERTURE_HIGH << 32 | offset;
}

// In the second word of a buffer's descriptor. With no other bit there, the buffer is the wave's scratch
// memory.
#define SWIZZLED_BUFFER 0x80000000U

// Where a lane's byte lies in its wave's scratch memory.
ALWAYS_INLINE uint32_t scratch_offset(uint32_t offset, uint32_t lane) {
  return (offset & ~3U) * LANES + lane * 4 + (offset & 3);
}
