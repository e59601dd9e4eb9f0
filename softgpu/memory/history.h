// The program's allocations as the observer marks them, and what was freed lately.
// A free takes effect for the kernels that are launched after it, as hipFreeAsync returns while earlier ones
// may still use the memory. So launches, allocations and frees each get a time from one counter.
#pragma once

#include "address_map.h"

uint64_t history_next_time(void);

// These two are struct softhsa_hints', and take the monitor's lock.
void history_allocated(const void *base, size_t size, softhsa_mark call);
void history_freeing(const void *base, softhsa_mark call);

// The rest need the lock, and their results are good until it is released.

struct freed_range {
  struct range range;
  softhsa_mark mark;
  uint64_t time;
};

// Call it when HSA takes a range away: all that it held is now freed.
void history_range_ends(const struct range *range);

// Of the marked ranges that a kernel launched at this time may use, the nearest to an address; or NULL.
const struct range *history_nearest(uintptr_t address, uint64_t launch_time);

// Whether every free since that time is still remembered.
bool history_reaches_back_to(uint64_t time);

// The range at this address that was freed last, or NULL.
const struct freed_range *history_last_freed(uintptr_t address);
