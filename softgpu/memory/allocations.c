// Allocations from the pools, and host memory that the program has pinned.
#include "address_map.h"
#include "pages.h"
#include "pools.h"
#include "softgpu/base/monitor.h"
#include "softgpu/base/settings.h"

static void *add_allocation(hsa_amd_memory_pool_t pool, size_t size) {
  monitor_lock();
  char *base = pages_take(size);
  if (base)
    address_map_add((struct range){RANGE_ALLOCATED, base, size, pool});
  monitor_unlock();
  return base;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                                          void **ptr) {
  hsa_status_t status = quota_take(pool, size);
  if (status == HSA_STATUS_SUCCESS) {
    *ptr = add_allocation(pool, size);
    if (!*ptr) {
      quota_return(pool, size);
      status = HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
  }
  log_line("%s %zu bytes on agent %d", status == HSA_STATUS_SUCCESS ? "allocated" : "refused", size,
           (int)pool_owner(pool).handle);
  return status;
}

hsa_status_t hsa_amd_memory_pool_free(void *ptr) {
  monitor_lock();
  const struct range *allocation = address_map_find(RANGE_ALLOCATED, (uintptr_t)ptr);
  bool found = allocation && allocation->base == ptr;
  if (found) {
    quota_return(allocation->pool, allocation->size);
    pages_return(ptr, address_map_remove(RANGE_ALLOCATED, ptr));
  }
  monitor_unlock();
  return valid_if(found || !ptr);
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *host_ptr, size_t size, hsa_agent_t *agents, int num_agent,
                                         hsa_amd_memory_pool_t pool, uint32_t flags, void **agent_ptr) {
  if (!host_ptr || size == 0)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  monitor_lock();
  address_map_add((struct range){RANGE_PINNED, host_ptr, size, pool});
  monitor_unlock();
  *agent_ptr = host_ptr;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_unlock(void *host_ptr) {
  monitor_lock();
  bool found = address_map_remove(RANGE_PINNED, host_ptr) != 0;
  monitor_unlock();
  return valid_if(found || !host_ptr);
}

hsa_status_t hsa_amd_pointer_info(const void *ptr, hsa_amd_pointer_info_t *info, void *(*alloc)(size_t),
                                  uint32_t *num_agents_accessible, hsa_agent_t **accessible) {
  if (!ptr || !info)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  // The structure grows with each release; its first field says how much of it the caller knows.
  hsa_amd_pointer_info_t known = {.size = info->size < sizeof known ? info->size : sizeof known};

  monitor_lock();
  const struct range *pin = address_map_find(RANGE_PINNED, (uintptr_t)ptr);
  bool is_pinned = pin && (uintptr_t)ptr - (uintptr_t)pin->base < pin->size;
  const struct range *range = is_pinned ? pin : address_map_find(RANGE_ALLOCATED, (uintptr_t)ptr);
  if (range) {
    known.type = is_pinned ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA;
    known.agentBaseAddress = known.hostBaseAddress = range->base;
    known.sizeInBytes = is_pinned ? range->size : whole_pages(range->size);
    known.agentOwner = pool_owner(range->pool);
    known.global_flags = pool_flags(range->pool);
  }
  monitor_unlock();

  if (num_agents_accessible)
    *num_agents_accessible = 0;
  if (accessible)
    *accessible = NULL;
  return answer(info, &known, known.size);
}
