// The memory pools of each agent, and the quota that they share.
#pragma once

#include "softgpu/base/abi.h"

hsa_agent_t pool_owner(hsa_amd_memory_pool_t pool);
uint32_t pool_flags(hsa_amd_memory_pool_t pool);

// A bit for each agent that cannot reach new memory of this pool until HIP allows it.
uint16_t pool_is_closed_to(hsa_amd_memory_pool_t pool);

size_t memory_available(hsa_agent_t agent);
hsa_status_t quota_take(hsa_amd_memory_pool_t pool, size_t size);
void quota_return(hsa_amd_memory_pool_t pool, size_t size);
