// The host memory that stands in for a device's. It costs nothing until it is written.
#pragma once

#include "softgpu/base/abi.h"

enum { PAGE_BYTES = 4096 };

static inline size_t whole_pages(size_t size) {
  return (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

static inline uintptr_t page_start(const void *address) {
  return (uintptr_t)address / PAGE_BYTES * PAGE_BYTES;
}

// The size of all the pages that a range touches.
static inline size_t bytes_in_pages(const void *base, size_t size) {
  return whole_pages((uintptr_t)base % PAGE_BYTES + size);
}

// hipHostUnregister of HIP 5.2 needs pinned memory to have another address on the device than on the host. It
// gets one with this bit, which no address of the host has.
#define PINNED_ALIAS (UINT64_C(1) << 47)

static inline char *host_pointer(uint64_t device_address) {
  return (char *)(device_address < 2 * PINNED_ALIAS ? device_address & ~PINNED_ALIAS : device_address);
}

// Whether this process could read or write at an address.
bool host_allows(uint64_t address, bool to_write);

// Whether an address is among those that are set aside for allocations, used or not.
bool pages_are_in_a_zone(uint64_t address);

// The rest need the monitor's lock.

// A hint for mmap, in the agent's zone.
void *pages_next_address(hsa_agent_t agent, size_t size);

// NULL if the host has no address space left. Pages that are returned stay out of use for a while, so that a
// use after free faults.
void *pages_take(hsa_agent_t agent, size_t size);
void pages_return(hsa_agent_t agent, void *pages, size_t size);
