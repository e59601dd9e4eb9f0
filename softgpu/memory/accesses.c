#include "accesses.h"

#include "history.h"
#include "pages.h"
#include "pools.h"
#include "softgpu/base/agents.h"
#include "softgpu/card/card.h"

// How far an index can plausibly take a pointer from null, and from an allocation.
#define NEAR_NULL (UINT64_C(1) << 30)
#define NEAR_AN_ALLOCATION (UINT64_C(1) << 40)

static bool is_hosts_own(uint64_t address, bool to_write) {
  return !pages_are_in_a_zone(address) && host_allows(address, to_write);
}

// The program may have unmapped or protected memory that it has registered.
static bool allows(const struct range *range, hsa_agent_t gpu, uint64_t address, bool to_write) {
  return !((to_write ? range->may_not_write : range->may_not_read) & agent_bit(gpu)) &&
         (range->kind != RANGE_PINNED || host_allows(address, to_write));
}

// The allocation that an address in this range is meant for. NULL if all are freed.
static const struct range *allocation_for(const struct range *range, uint64_t address, uint64_t launch_time) {
  bool is_known = range->has_marked && history_reaches_back_to(launch_time);
  return is_known ? history_nearest(address, launch_time) : range;
}

// Cuts the pages down to the allocation, or to the side of it on which the address lies.
static void keep_to_bounds(struct accessible_range *pages, const struct range *allocation, uint64_t address) {
  uint64_t start = pages->start, end = start + pages->size;
  for (int i = 0; allocation && i < 2; i++) {
    uint64_t edge = (uintptr_t)allocation->base + i * allocation->size;
    start = edge <= address && edge > start ? edge : start;
    end = edge > address && edge < end ? edge : end;
  }
  *pages = (struct accessible_range){.start = start,
                                     .size = end - start,
                                     .is_out_of_bounds = !allocation || range_distance(allocation, address)};
}

bool access_find_range(const struct accessor *accessor, uint64_t device_address, bool to_write,
                       struct accessible_range *found) {
  uint64_t address = (uintptr_t)host_pointer(device_address);
  const struct range *range = address_map_find_mapped(address);
  bool is_unregistered = !range || range->kind == RANGE_PINNED;
  if (card()->reaches_host_memory && is_unregistered && is_hosts_own(address, to_write)) {
    *found = (struct accessible_range){.start = page_start((void *)address), .size = PAGE_BYTES};
  } else if (range && allows(range, accessor->gpu, address, to_write)) {
    *found = (struct accessible_range){.start = page_start(range->base),
                                       .size = bytes_in_pages(range->base, range->size)};
    if (accessor->checks_bounds && range->kind != RANGE_INTERNAL)
      keep_to_bounds(found, allocation_for(range, address, accessor->time), address);
  } else {
    return false;
  }
  found->host = (char *)found->start;
  found->start += device_address - address;
  return true;
}

static const struct range *nearer(const struct range *a, const struct range *b, uint64_t address) {
  return !a || (b && range_distance(b, address) < range_distance(a, address)) ? b : a;
}

// Far from all allocations, those that the kernel's arguments point into are the likelier ones.
static const struct range *nearest_argument(const struct accessor *accessor, uint64_t address) {
  const struct range *nearest = NULL;
  for (size_t i = 0; i < accessor->argument_words; i++) {
    uint64_t pointer = accessor->arguments[i];
    const struct range *range =
        address_map_find_mapped(pointer) ? history_nearest(pointer, accessor->time) : NULL;
    if (range && !range_distance(range, pointer))
      nearest = nearer(nearest, range, address);
  }
  return nearest;
}

static const struct range *nearest_allocation(const struct accessor *accessor, uint64_t address) {
  const struct range *nearest = history_nearest(address, accessor->time);
  if (nearest) {
    const struct range *passed =
        range_distance(nearest, address) > PAGE_BYTES ? nearest_argument(accessor, address) : NULL;
    return passed && range_distance(passed, address) <= NEAR_AN_ALLOCATION ? passed : nearest;
  }
  // Without an observer, HIP's own allocations cannot be told from the program's.
  for (enum range_kind kind = 0; kind < RANGE_INTERNAL; kind++)
    nearest = nearer(nearest, address_map_nearest(kind, address), address);
  return nearest;
}

static struct softhsa_allocation describe(const struct range *range, softhsa_mark freed) {
  return (struct softhsa_allocation){(uintptr_t)range->base, range->size,
                                     range->kind == RANGE_MARKED ? range->mark : 0, freed,
                                     gpu_number(pool_owner(range->pool))};
}

static enum softhsa_memory classify(const struct accessor *accessor, uint64_t address, bool to_write,
                                    struct softhsa_allocation *allocation) {
  const struct range *range = address_map_find_mapped(address);
  const struct range *nearest =
      range ? allocation_for(range, address, accessor->time) : nearest_allocation(accessor, address);
  uintptr_t distance = nearest ? range_distance(nearest, address) : UINTPTR_MAX;

  if (range && !allows(range, accessor->gpu, address, to_write)) {
    *allocation = describe(distance < PAGE_BYTES ? nearest : range, 0);
    bool is_peers = allocation->gpu >= 0 && allocation->gpu != gpu_number(accessor->gpu);
    return is_peers && range->may_not_read & agent_bit(accessor->gpu) ? SOFTHSA_PEER : SOFTHSA_DENIED;
  }
  // Right beside an allocation, what lay there before it was made explains less than an overrun does.
  const struct freed_range *freed = history_last_freed(address);
  bool is_overrun = freed && distance && distance < PAGE_BYTES &&
                    (nearest->kind != RANGE_MARKED || nearest->time > freed->time);
  if (freed && !is_overrun) {
    *allocation = describe(&freed->range, freed->mark);
    return SOFTHSA_FREED;
  }
  if (!range && is_hosts_own(address, false))
    return SOFTHSA_HOST;
  if (address < NEAR_NULL || -address < NEAR_NULL)
    return SOFTHSA_NULL;
  if (distance > NEAR_AN_ALLOCATION)
    return SOFTHSA_NOTHING;
  *allocation = describe(nearest, 0);
  return SOFTHSA_OUTSIDE;
}

enum softhsa_memory access_classify(const struct accessor *accessor, uint64_t device_address, bool to_write,
                                    struct softhsa_allocation *allocation) {
  uint64_t address = (uintptr_t)host_pointer(device_address);
  enum softhsa_memory memory = classify(accessor, address, to_write, allocation);
  if (allocation->size)
    allocation->base += device_address - address;
  return memory;
}
