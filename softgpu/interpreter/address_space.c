#include "address_space.h"

#include "numbers.h"

#include <inttypes.h>
#include <stdio.h>

enum { PACKET_SIZE = 64 };

// The window that holds an address of global memory: the step's own, or the one that is out of bounds. NULL
// if nothing is mapped there.
static const struct window *find_window(struct wave *wave, const struct step *step, uint64_t address,
                                        enum direction direction) {
  struct windows *windows = &wave->group->windows;
  struct window *own = window_of(wave, step, direction), *outside = &windows->out_of_bounds[direction];
  if (window_holds(own, address, 1))
    return own;
  for (int i = 0; i < WINDOWS; i++)
    if (window_holds(&windows->in_bounds[direction][i], address, 1)) {
      *own = windows->in_bounds[direction][i];
      return own;
    }
  if (window_holds(outside, address, 1))
    return outside;

  const struct launch *launch = wave->group->launch;
  struct accessible_range range = {0};
  if (direction == READ && address - (uintptr_t)launch->packet < PACKET_SIZE)
    range = (struct accessible_range){.start = (uintptr_t)launch->packet, .size = PACKET_SIZE};
  else if (!launch->find_range(launch->context, address, direction == WRITE, &range))
    return NULL;
  struct window *found = range.is_out_of_bounds ? outside : own;
  *found = (struct window){range.start, range.size, range.host ? range.host : (char *)range.start};
  return window_holds(found, address, 1) ? found : NULL;
}

bool move_window(struct wave *wave, const struct step *step, uint64_t address, enum direction direction) {
  struct window *own = window_of(wave, step, direction);
  if (address >> 32 != SHARED_APERTURE_HIGH)
    return address >> 32 != PRIVATE_APERTURE_HIGH && find_window(wave, step, address, direction) == own;
  *own = (struct window){lds_address(0), wave->group->lds_size, wave->group->lds};
  return window_holds(own, address, 1);
}

enum stop refuse_access(struct wave *wave, const struct step *step, const struct lane_access *access,
                        enum kernel_fault_kind kind, const char *why) {
  struct kernel_fault *fault = &wave->group->fault;
  *fault = fault_of_access(wave, step, access, kind);
  char place[64];
  if (access->address >> 32 == PRIVATE_APERTURE_HIGH)
    snprintf(place, sizeof place, "offset %u of its %u bytes of scratch memory", (uint32_t)access->address,
             fault->limit);
  else
    snprintf(place, sizeof place, "0x%" PRIx64, access->address);
  snprintf(fault->text, sizeof fault->text, "%s %u %s at %s%s", access->direction == WRITE ? "wrote" : "read",
           access->size, access->size == 1 ? "byte" : "bytes", place, why);
  return stop_at(wave, step, STOP_FAULT);
}

// An access may straddle ranges that touch, as in memory that is mapped piece by piece.
static char *global_bytes(struct wave *wave, const struct step *step, const struct lane_access *access) {
  uint64_t checked = access->address;
  bool is_outside = false;
  for (const struct window *window; (window = find_window(wave, step, checked, access->direction));) {
    if (!is_outside && window != window_of(wave, step, access->direction)) {
      is_outside = true;
      note_overrun(wave, step, access, checked);
    }
    checked = window->start + window->size;
    if (checked - access->address >= access->size)
      return window->host + (int64_t)(access->address - window->start);
  }
  refuse_access(wave, step, access, KERNEL_FAULT_MEMORY, "");
  wave->group->fault.address = checked;
  return NULL;
}

static void check_lds(struct wave *wave, const struct step *step, const struct lane_access *access) {
  const uint64_t end = lds_address(wave->group->lds_size);
  if (access->address + access->size > end)
    note_overrun(wave, step, access, GREATER(access->address, end));
}

// Beyond what it has granted, a card reads zeros and drops what is written.
static char *lds_bytes(struct wave *wave, uint32_t offset, unsigned size) {
  if ((uint64_t)offset + size <= wave->group->lds_granted)
    return wave->group->lds + offset;
  return memset(wave->rows[ROW_SPARE], 0, size);
}

char *host_address(struct wave *wave, const struct step *step, const struct lane_access *access) {
  if (access->address >> 32 == SHARED_APERTURE_HIGH) {
    check_lds(wave, step, access);
    return lds_bytes(wave, access->address, access->size);
  }
  if (access->address >> 32 != PRIVATE_APERTURE_HIGH)
    return global_bytes(wave, step, access);
  refuse_access(wave, step, access, KERNEL_FAULT_APERTURE, "");
  return NULL;
}

// Aligned accesses must be whole to other threads, which memcpy does not promise for a size that varies.
static void move_bytes(char *memory, char *buffer, unsigned size, enum direction direction) {
  char *to = direction == WRITE ? memory : buffer;
  const char *from = direction == WRITE ? buffer : memory;
  switch (size) {
  case 2: memcpy(to, from, 2); break;
  case 4: memcpy(to, from, 4); break;
  case 8: memcpy(to, from, 8); break;
  case 16: memcpy(to, from, 16); break;
  default: memcpy(to, from, size);
  }
}

// A card lets a read beyond the scratch memory pass. So it does a write, but here that is a fault, as it is
// most often a stack that has overflowed.
static bool access_scratch(struct wave *wave, const struct step *step, const struct lane_access *access,
                           char *buffer) {
  const uint64_t offset = (uint32_t)access->address, end = wave->group->scratch_size;
  if (offset + access->size > end) {
    if (access->direction == WRITE || (uint32_t)(offset + MAX_SCRATCH_SIZE) >= 2 * MAX_SCRATCH_SIZE) {
      refuse_access(wave, step, access, KERNEL_FAULT_APERTURE, "");
      return false;
    }
    note_overrun(wave, step, access, private_address(GREATER(offset, end)));
    memset(buffer, 0, access->size);
  }
  for (unsigned i = 0; i < access->size && offset + i < end; i++)
    move_bytes(wave->scratch + scratch_offset(offset + i, access->lane), buffer + i, 1, access->direction);
  return true;
}

bool access_flat(struct wave *wave, const struct step *step, const struct lane_access *access, void *buffer) {
  const uint32_t offset = access->address, size = access->size;
  if (access->address >> 32 == PRIVATE_APERTURE_HIGH)
    return access_scratch(wave, step, access, buffer);
  if (access->address >> 32 == SHARED_APERTURE_HIGH) {
    check_lds(wave, step, access);
    for (unsigned i = 0, piece = LESSER(size, 4); i < size; i += piece)
      move_bytes(lds_bytes(wave, offset + i, piece), (char *)buffer + i, piece, access->direction);
    return true;
  }
  char *host = host_address(wave, step, access);
  if (host)
    move_bytes(host, buffer, size, access->direction);
  return host;
}
