// The host memory that stands in for a device's. It costs nothing until it is written.
#pragma once

#include <stddef.h>
#include <stdint.h>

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

// These two need the monitor's lock. Returns NULL if the host has no address space left.
void *pages_take(size_t size);
void pages_return(void *pages, size_t size);
