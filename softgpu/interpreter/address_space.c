#include "address_space.h"

#include <inttypes.h>

enum { PACKET_SIZE = 64 };

static bool find_window(const struct surroundings *group, uint64_t address, enum direction direction,
                        struct window *found) {
  const struct launch *launch = group->launch;
  if (address >> 32 == SHARED_APERTURE_HIGH) {
    *found = (struct window){lds_address(0), group->lds_size, group->lds};
    return window_holds(found, address, 1);
  }
  if (address >> 32 == PRIVATE_APERTURE_HIGH)
    return false;
  for (int i = 0; i < WINDOWS; i++) {
    *found = group->windows[direction][i];
    if (window_holds(found, address, 1))
      return true;
  }
  struct accessible_range range = {.start = (uintptr_t)launch->packet, .size = PACKET_SIZE};
  bool reads_packet = address - range.start < range.size && direction == READ;
  if (!reads_packet && !launch->find_range(launch->context, address, direction == WRITE, &range))
    return false;
  *found = (struct window){range.start, range.size, range.host ? range.host : (char *)range.start};
  return window_holds(found, address, 1);
}

bool move_window(struct wave *wave, const struct step *step, uint64_t address, enum direction direction) {
  struct window found;
  if (!find_window(wave->group, address, direction, &found))
    return false;
  *window_of(wave, step, direction) = found;
  return true;
}

static void refuse_access(struct wave *wave, const struct step *step, uint64_t address, unsigned size,
                          enum direction direction, uint64_t refused) {
  const char *verb = direction == WRITE ? "wrote" : "read", *unit = size == 1 ? "byte" : "bytes";
  bool shared = address >> 32 == SHARED_APERTURE_HIGH;
  if (shared || address >> 32 == PRIVATE_APERTURE_HIGH) {
    wave_fault(wave, step, KERNEL_FAULT_APERTURE, "%s %u %s at offset %u of its %u bytes of %s", verb, size,
               unit, (uint32_t)address, shared ? wave->group->lds_size : wave->group->scratch_size,
               shared ? "LDS" : "scratch memory");
    return;
  }
  wave->group->fault.address = refused;
  wave_fault(wave, step, KERNEL_FAULT_MEMORY, "%s %u %s at 0x%" PRIx64, verb, size, unit, address);
}

char *host_address(struct wave *wave, const struct step *step, uint64_t address, unsigned size,
                   enum direction direction) {
  const struct window *window = window_of(wave, step, direction);
  // An access may straddle ranges that touch, as in memory that is mapped piece by piece.
  uint64_t checked = address;
  while (window_holds(window, checked, 1) || move_window(wave, step, checked, direction)) {
    checked = window->start + window->size;
    if (checked - address >= size)
      return window->host + (int64_t)(address - window->start);
  }
  refuse_access(wave, step, address, size, direction, checked);
  return NULL;
}

// Aligned accesses must be whole to other threads, which memcpy does not promise for a size that varies.
static void copy(void *to, const void *from, unsigned size) {
  switch (size) {
  case 2: memcpy(to, from, 2); break;
  case 4: memcpy(to, from, 4); break;
  case 8: memcpy(to, from, 8); break;
  case 16: memcpy(to, from, 16); break;
  default: memcpy(to, from, size);
  }
}

bool access_flat(struct wave *wave, const struct step *step, unsigned lane, uint64_t address, void *buffer,
                 unsigned size, enum direction direction) {
  uint64_t end = (uint64_t)(uint32_t)address + size;
  if (address >> 32 == PRIVATE_APERTURE_HIGH && end <= wave->group->scratch_size) {
    for (unsigned i = 0; i < size; i++) {
      char *byte = wave->scratch + scratch_offset(address + i, lane), *own = (char *)buffer + i;
      *(direction == WRITE ? byte : own) = *(direction == WRITE ? own : byte);
    }
    return true;
  }
  // The hardware reads zeros beyond the LDS, and correct programs do read a little too far.
  if (address >> 32 == SHARED_APERTURE_HIGH && direction == READ && end > wave->group->lds_size) {
    memset(buffer, 0, size);
    if ((uint32_t)address < wave->group->lds_size)
      memcpy(buffer, wave->group->lds + (uint32_t)address, wave->group->lds_size - (uint32_t)address);
    return true;
  }
  char *host = host_address(wave, step, address, size, direction);
  if (host)
    copy(direction == WRITE ? host : buffer, direction == WRITE ? buffer : host, size);
  return host;
}
