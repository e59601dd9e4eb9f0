// Addresses reserved apart from the memory behind them: hipMemCreate, and from HIP 7 on hipMallocAsync.
// The memory is a shared mapping, and each address range that it is mapped at is an alias of that.
#include "history.h"
#include "pages.h"
#include "pools.h"
#include "softgpu/base/agents.h"
#include "softgpu/base/monitor.h"
#include "softgpu/base/objects.h"

#include <sys/mman.h>

// HSA's handle is a structure of one word, which is passed just as this pointer is.
struct backing {
  char *pages;
  size_t size;
  hsa_amd_memory_pool_t pool;
};

struct permission {
  hsa_access_permission_t access; // its first bit is for reading, and its second for writing
  hsa_agent_t agent;
};

hsa_status_t reserve_aligned(void **address, size_t size, uint64_t wish, uint64_t alignment, uint64_t flags)
    EXPORTED_AS(hsa_amd_vmem_address_reserve_align);
hsa_status_t reserve(void **address, size_t size, uint64_t wish, uint64_t flags)
    EXPORTED_AS(hsa_amd_vmem_address_reserve);
hsa_status_t unreserve(void *address, size_t size) EXPORTED_AS(hsa_amd_vmem_address_free);
hsa_status_t create_backing(hsa_amd_memory_pool_t pool, size_t size, int type, uint64_t flags,
                            struct backing **backing) EXPORTED_AS(hsa_amd_vmem_handle_create);
hsa_status_t release_backing(struct backing *backing) EXPORTED_AS(hsa_amd_vmem_handle_release);
hsa_status_t map_backing(void *address, size_t size, size_t offset, struct backing *backing, uint64_t flags)
    EXPORTED_AS(hsa_amd_vmem_map);
hsa_status_t unmap_backing(void *address, size_t size) EXPORTED_AS(hsa_amd_vmem_unmap);
hsa_status_t set_access(char *address, size_t size, const struct permission *permissions, size_t count)
    EXPORTED_AS(hsa_amd_vmem_set_access);
hsa_status_t get_access(char *address, hsa_access_permission_t *access, hsa_agent_t agent)
    EXPORTED_AS(hsa_amd_vmem_get_access);

// Each mapping that the range touches is forgotten whole.
static void forget_mappings(const char *start, size_t size) {
  monitor_lock();
  const struct range *mapping;
  while ((mapping = address_map_find_overlap(RANGE_MAPPED, start, size))) {
    history_range_ends(mapping);
    address_map_remove(RANGE_MAPPED, mapping->base);
    monitor_pause_work();
  }
  monitor_unlock();
}

static char *map_nothing(void *address, size_t size, int flags) {
  return mmap(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

hsa_status_t reserve_aligned(void **address, size_t size, uint64_t wish, uint64_t alignment, uint64_t flags) {
  if (alignment < PAGE_BYTES)
    alignment = PAGE_BYTES;
  size_t slack = alignment - PAGE_BYTES;
  monitor_lock();
  void *hint = wish ? (void *)wish : pages_next_address((hsa_agent_t){0}, size + alignment);
  monitor_unlock();
  char *start = size > SIZE_MAX - slack ? MAP_FAILED : map_nothing(hint, size + slack, 0);
  if (start == MAP_FAILED)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  size_t before = -(uintptr_t)start % alignment;
  munmap(start, before);
  munmap(start + before + size, slack - before);
  *address = start + before;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t reserve(void **address, size_t size, uint64_t wish, uint64_t flags) {
  return reserve_aligned(address, size, wish, PAGE_BYTES, flags);
}

hsa_status_t unreserve(void *address, size_t size) {
  forget_mappings(address, size);
  return valid_if(munmap(address, size) == 0);
}

hsa_status_t create_backing(hsa_amd_memory_pool_t pool, size_t size, int type, uint64_t flags,
                            struct backing **backing) {
  hsa_status_t status = quota_take(pool, size);
  if (status != HSA_STATUS_SUCCESS)
    return status;
  char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) {
    quota_return(pool, size);
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  *backing = NEW(struct backing, pages, size, pool);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t release_backing(struct backing *backing) {
  if (!backing)
    return HSA_STATUS_ERROR_INVALID_ALLOCATION;
  munmap(backing->pages, backing->size);
  quota_return(backing->pool, backing->size);
  free(backing);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t map_backing(void *address, size_t size, size_t offset, struct backing *backing, uint64_t flags) {
  if (!backing || offset > backing->size || size > backing->size - offset)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  forget_mappings(address, size);
  // An old size of 0 makes a second mapping of the same pages.
  if (mremap(backing->pages + offset, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, address) != address)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  monitor_lock();
  address_map_add((struct range){RANGE_MAPPED, address, size, backing->pool, .may_not_read = UINT16_MAX,
                                 .may_not_write = UINT16_MAX});
  monitor_unlock();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t unmap_backing(void *address, size_t size) {
  forget_mappings(address, size);
  return valid_if(map_nothing(address, size, MAP_FIXED) == address);
}

static void set_bit(uint16_t *bits, uint16_t bit, bool on) {
  *bits = on ? *bits | bit : *bits & ~bit;
}

// Each mapping that the range touches is changed whole.
hsa_status_t set_access(char *address, size_t size, const struct permission *permissions, size_t count) {
  monitor_lock();
  struct range *mapping;
  for (const char *at = address;
       at < address + size && (mapping = address_map_find(RANGE_MAPPED, (uintptr_t)at));
       at = mapping->base + whole_pages(mapping->size)) {
    for (const struct permission *given = permissions; given < permissions + count; given++) {
      set_bit(&mapping->may_not_read, agent_bit(given->agent), !(given->access & HSA_ACCESS_PERMISSION_RO));
      set_bit(&mapping->may_not_write, agent_bit(given->agent), !(given->access & HSA_ACCESS_PERMISSION_WO));
    }
  }
  monitor_unlock();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t get_access(char *address, hsa_access_permission_t *access, hsa_agent_t agent) {
  monitor_lock();
  const struct range *mapping = address_map_find(RANGE_MAPPED, (uintptr_t)address);
  if (mapping)
    *access = (mapping->may_not_read & agent_bit(agent) ? 0 : HSA_ACCESS_PERMISSION_RO) |
              (mapping->may_not_write & agent_bit(agent) ? 0 : HSA_ACCESS_PERMISSION_WO);
  monitor_unlock();
  return mapping ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ALLOCATION;
}
