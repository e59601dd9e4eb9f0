// All the memory that a kernel may touch. Every function needs the monitor's lock.
#pragma once

#include "softgpu/base/abi.h"

enum range_kind {
  RANGE_ALLOCATED, // from a pool
  RANGE_MAPPED,    // into reserved addresses
  RANGE_PINNED,    // the program's own memory; only these may overlap
  RANGE_INTERNAL,  // code objects, queues and signals
  RANGE_KINDS,
};

// A GPU maps whole pages, so a range holds every page that it touches.
struct range {
  enum range_kind kind;
  char *base;
  size_t size;
  hsa_amd_memory_pool_t pool; // none for RANGE_INTERNAL
};

void address_map_add(struct range range);

// Takes out a range of this kind that starts at `base`, and waits until no kernel can still be using it,
// releasing the lock meanwhile. Returns its size, or 0 if there is none.
size_t address_map_remove(enum range_kind kind, const void *base);

// The results are good until the lock is released; NULL if there is none.
const struct range *address_map_find(enum range_kind kind, uintptr_t address);
const struct range *address_map_find_overlap(enum range_kind kind, const void *base, size_t size);
const struct range *address_map_nearest_allocation(uintptr_t address);
