#include "history.h"

#include "pages.h"
#include "softgpu/base/monitor.h"

#include <stdatomic.h>

enum { REMEMBERED_FREES = 16384 };

static struct freed_range ring[REMEMBERED_FREES];
static uint64_t free_count, forgotten_time;

uint64_t history_next_time(void) {
  static _Atomic uint64_t now;
  return ++now;
}

// The nth from the newest, or NULL.
static struct freed_range *freed(uint64_t nth) {
  return nth < free_count && nth < REMEMBERED_FREES ? &ring[(free_count - 1 - nth) % REMEMBERED_FREES] : NULL;
}

static void remember_free(const struct range *range, softhsa_mark mark) {
  struct freed_range *entry = &ring[free_count++ % REMEMBERED_FREES];
  forgotten_time = entry->time;
  *entry = (struct freed_range){*range, mark, history_next_time()};
  if (range->kind == RANGE_MARKED)
    address_map_remove(RANGE_MARKED, range->base);
}

// For frees that the observer has not told of, such as those of hipDeviceReset.
static void free_marked_in(const void *base, size_t size) {
  for (const struct range *marked; (marked = address_map_find_overlap(RANGE_MARKED, base, size));)
    remember_free(marked, 0);
}

void history_range_ends(const struct range *range) {
  free_marked_in(range->base, range->size);
  if (!range->has_marked)
    remember_free(range, 0);
}

static void add_marked(char *base, size_t size, softhsa_mark call) {
  struct range *range = address_map_find_mapped((uintptr_t)base);
  if (!range || range->kind == RANGE_INTERNAL || range_distance(range, (uintptr_t)base))
    return;
  size = size ? size : (size_t)(range->base + range->size - base);
  free_marked_in(base, size);
  address_map_add(
      (struct range){RANGE_MARKED, base, size, range->pool, .mark = call, .time = history_next_time()});
  // A pool of HIP 7 maps its memory in pieces, and an allocation may span several.
  while (range) {
    range->has_marked = true;
    bool goes_on = range->kind == RANGE_MAPPED && range->base + range->size < base + size;
    range =
        goes_on ? address_map_find(RANGE_MAPPED, (uintptr_t)range->base + whole_pages(range->size)) : NULL;
  }
}

void history_allocated(const void *base, size_t size, softhsa_mark call) {
  monitor_lock();
  add_marked((char *)base, size, call);
  monitor_unlock();
}

static struct freed_range *last_freed(uintptr_t address) {
  struct freed_range *entry;
  for (uint64_t nth = 0; (entry = freed(nth)); nth++)
    if (address - (uintptr_t)entry->range.base < entry->range.size)
      break;
  return entry;
}

// A double free fails too, and must not bring back what the first one freed. So this thread's own last free
// is all that can be taken back.
void history_freeing(const void *base, softhsa_mark call) {
  static _Thread_local uint64_t own_free_time;
  monitor_lock();
  const struct range *marked = address_map_find(RANGE_MARKED, (uintptr_t)base);
  struct freed_range *entry = call || marked ? NULL : last_freed((uintptr_t)base);
  if (entry && entry->time == own_free_time) {
    add_marked(entry->range.base, entry->range.size, entry->range.mark);
    entry->range.size = 0;
  }
  own_free_time = 0;
  if (call && marked && marked->base == base) {
    remember_free(marked, call);
    own_free_time = freed(0)->time;
  }
  monitor_unlock();
}

const struct range *history_nearest(uintptr_t address, uint64_t launch_time) {
  const struct range *nearest = address_map_nearest(RANGE_MARKED, address);
  uintptr_t distance = nearest ? range_distance(nearest, address) : UINTPTR_MAX;
  const struct freed_range *entry;
  for (uint64_t nth = 0; distance && (entry = freed(nth)) && entry->time > launch_time; nth++) {
    const struct range *range = &entry->range;
    // Of two at one place, the older is the one that the launch knew.
    if (range->kind == RANGE_MARKED && range->size && range_distance(range, address) <= distance) {
      nearest = range;
      distance = range_distance(range, address);
    }
  }
  return nearest;
}

bool history_reaches_back_to(uint64_t time) {
  return forgotten_time <= time;
}

const struct freed_range *history_last_freed(uintptr_t address) {
  return last_freed(address);
}
