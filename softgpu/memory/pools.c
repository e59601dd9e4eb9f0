#include "pools.h"

#include "pages.h"
#include "softgpu/base/agents.h"
#include "softgpu/interpreter/interpreter.h"

#include <stdatomic.h>

// A pool's handle is its agent's number times POOL_KINDS, plus its kind.
enum pool_kind { COARSE_GRAINED, FINE_GRAINED, KERNEL_ARGUMENTS, GROUP_LOCAL, POOL_KINDS };

enum { NUMA_DISTANCE = 20 };

static atomic_size_t bytes_used[AGENT_LIMIT];

hsa_agent_t pool_owner(hsa_amd_memory_pool_t pool) {
  return (hsa_agent_t){pool.handle / POOL_KINDS};
}

uint32_t pool_flags(hsa_amd_memory_pool_t pool) {
  switch (pool.handle % POOL_KINDS) {
  case COARSE_GRAINED: return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
  case FINE_GRAINED: return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
  case KERNEL_ARGUMENTS:
    return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
  default: return 0;
  }
}

uint16_t pool_is_closed_to(hsa_amd_memory_pool_t pool) {
  return pool_owner(pool).handle == CPU_AGENT ? 0 : ~agent_bit(pool_owner(pool));
}

static size_t memory_size(hsa_agent_t agent) {
  return agent.handle == CPU_AGENT ? settings.host_memory : settings.gpu_memory;
}

size_t memory_available(hsa_agent_t agent) {
  size_t used = bytes_used[agent.handle];
  return used < memory_size(agent) ? memory_size(agent) - used : 0;
}

hsa_status_t quota_take(hsa_amd_memory_pool_t pool, size_t size) {
  hsa_agent_t agent = pool_owner(pool);
  if (size == 0 || !agent_exists(agent))
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  size_t quota = memory_size(agent);
  if (settings.overcommit && agent.handle != CPU_AGENT)
    quota *= OVERCOMMIT_FACTOR;
  if (size > quota)
    return HSA_STATUS_ERROR_INVALID_ALLOCATION;

  size = whole_pages(size);
  size_t used = bytes_used[agent.handle];
  do {
    if (size > quota - used)
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  } while (!atomic_compare_exchange_weak(&bytes_used[agent.handle], &used, used + size));
  return HSA_STATUS_SUCCESS;
}

void quota_return(hsa_amd_memory_pool_t pool, size_t size) {
  bytes_used[pool_owner(pool).handle] -= whole_pages(size);
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent,
                                                hsa_status_t (*callback)(hsa_amd_memory_pool_t, void *),
                                                void *data) {
  const enum pool_kind kinds[] = {COARSE_GRAINED, FINE_GRAINED,
                                  agent.handle == CPU_AGENT ? KERNEL_ARGUMENTS : GROUP_LOCAL};
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds && status == HSA_STATUS_SUCCESS; i++)
    status = callback((hsa_amd_memory_pool_t){agent.handle * POOL_KINDS + kinds[i]}, data);
  return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute,
                                          void *value) {
  bool is_global = pool.handle % POOL_KINDS != GROUP_LOCAL;
  switch ((int)attribute) {
  case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
    return ANSWER(value, hsa_amd_segment_t, is_global ? HSA_AMD_SEGMENT_GLOBAL : HSA_AMD_SEGMENT_GROUP);
  case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return ANSWER(value, uint32_t, pool_flags(pool));
  case HSA_AMD_MEMORY_POOL_INFO_SIZE:
  case POOL_INFO_ALLOC_MAX_SIZE:
    return ANSWER(value, size_t, is_global ? memory_size(pool_owner(pool)) : MAX_LDS_SIZE);
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED: return ANSWER(value, bool, is_global);
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
  case POOL_INFO_RECOMMENDED_GRANULE: return ANSWER(value, size_t, PAGE_BYTES);
  default: log_line("unknown pool attribute %#x", attribute); return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute, void *value) {
  bool is_own = pool_owner(pool).handle == agent.handle;
  switch (attribute) {
  case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
    return ANSWER(value, hsa_amd_memory_pool_access_t,
                  is_own ? HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT
                         : HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT);
  case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS: return ANSWER(value, uint32_t, is_own ? 0 : 1);
  case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
    return ANSWER(value, hsa_amd_memory_pool_link_info_t, .atomic_support_32bit = true,
                  .atomic_support_64bit = true, .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
                  .numa_distance = NUMA_DISTANCE);
  default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}
