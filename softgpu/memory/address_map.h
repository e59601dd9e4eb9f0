// All the memory that a kernel may touch. Every function needs the monitor's lock.
#pragma once

#include "softgpu/api/observer.h"
#include "softgpu/base/abi.h"

enum range_kind {
  RANGE_ALLOCATED, // from a pool
  RANGE_MAPPED,    // into reserved addresses
  RANGE_PINNED,    // the program's own memory; only these may overlap
  RANGE_INTERNAL,  // code objects, queues and signals
  RANGE_MARKED,    // an allocation of the program's, which lies inside ranges of the first three kinds
  RANGE_KINDS,
};

// A GPU maps whole pages, so a range holds every page that it touches. A marked one holds just its bytes.
struct range {
  enum range_kind kind;
  char *base;
  size_t size;
  hsa_amd_memory_pool_t pool;           // none for RANGE_INTERNAL
  uint16_t may_not_read, may_not_write; // a bit for each agent
  bool has_marked;                      // it has held a marked range, so the rest of it is out of bounds
  union {
    struct executable *executable; // if it is a code object
    struct {                       // if it is marked
      softhsa_mark mark;
      uint64_t time;
    };
  };
};

// 0 for an address inside, 1 for a byte next to it.
uintptr_t range_distance(const struct range *range, uintptr_t address);

void address_map_add(struct range range);

// Takes out a range of this kind that starts at `base`, and says whether there was one. A slice of a kernel
// remembers the ranges that it has found, so call monitor_pause_work before the memory goes.
bool address_map_remove(enum range_kind kind, const void *base);

// The results are good until the lock is released; NULL if there is none.
struct range *address_map_find(enum range_kind kind, uintptr_t address);
struct range *address_map_find_mapped(uintptr_t address); // of any kind but RANGE_MARKED
struct range *address_map_find_overlap(enum range_kind kind, const void *base, size_t size);
struct range *address_map_nearest(enum range_kind kind, uintptr_t address);
