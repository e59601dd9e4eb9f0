#include "allocations.h"

#include "history.h"
#include "pages.h"
#include "pools.h"
#include "softgpu/base/agents.h"
#include "softgpu/base/monitor.h"

static uintptr_t pin_offset;

void allocations_alias_pins(void) {
  pin_offset = PINNED_ALIAS;
}

static void *add_allocation(hsa_amd_memory_pool_t pool, size_t size) {
  monitor_lock();
  char *base = pages_take(pool_owner(pool), size);
  uint16_t closed = pool_is_closed_to(pool);
  if (base)
    address_map_add(
        (struct range){RANGE_ALLOCATED, base, size, pool, .may_not_read = closed, .may_not_write = closed});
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
    struct range range = *allocation;
    history_range_ends(&range);
    address_map_remove(RANGE_ALLOCATED, ptr);
    monitor_pause_work();
    quota_return(range.pool, range.size);
    pages_return(pool_owner(range.pool), ptr, range.size);
  }
  monitor_unlock();
  return valid_if(found || !ptr);
}

// Access is never taken back, as HIP names only the agents that it adds.
hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *ptr) {
  monitor_lock();
  struct range *range = address_map_find_mapped((uintptr_t)ptr);
  for (uint32_t i = 0; range && i < num_agents; i++) {
    range->may_not_read &= ~agent_bit(agents[i]);
    range->may_not_write &= ~agent_bit(agents[i]);
  }
  monitor_unlock();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *host_ptr, size_t size, hsa_agent_t *agents, int num_agent,
                                         hsa_amd_memory_pool_t pool, uint32_t flags, void **agent_ptr) {
  if (!host_ptr || size == 0)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  monitor_lock();
  address_map_add((struct range){.kind = RANGE_PINNED, .base = host_ptr, .size = size, .pool = pool});
  monitor_unlock();
  *agent_ptr = (char *)host_ptr + pin_offset;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_unlock(void *host_ptr) {
  monitor_lock();
  bool found = address_map_remove(RANGE_PINNED, host_pointer((uintptr_t)host_ptr));
  monitor_pause_work();
  monitor_unlock();
  return valid_if(found || !host_ptr);
}

hsa_status_t hsa_amd_pointer_info(const void *ptr, hsa_amd_pointer_info_t *info, void *(*alloc)(size_t),
                                  uint32_t *num_agents_accessible, hsa_agent_t **accessible) {
  if (!ptr || !info)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  // The structure grows with each release; its first field says how much of it the caller knows.
  hsa_amd_pointer_info_t known = {.size = info->size < sizeof known ? info->size : sizeof known};

  ptr = host_pointer((uintptr_t)ptr);
  monitor_lock();
  const struct range *pin = address_map_find(RANGE_PINNED, (uintptr_t)ptr);
  bool is_pinned = pin && (uintptr_t)ptr - (uintptr_t)pin->base < pin->size;
  const struct range *range = is_pinned ? pin : address_map_find(RANGE_ALLOCATED, (uintptr_t)ptr);
  if (range) {
    known.type = is_pinned ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA;
    known.hostBaseAddress = range->base;
    known.agentBaseAddress = range->base + (is_pinned ? pin_offset : 0);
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
