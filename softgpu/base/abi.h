// The HSA interface, with what ROCm added after 5.2, the oldest headers that we build with.
// The additions have names of our own, so that they do not clash with newer headers.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <string.h>

#define EXPORTED_AS(name) __asm__(#name)

enum {
  SYSTEM_INFO_MWAITX_ENABLED = 0x203,
  SYSTEM_INFO_DMABUF_SUPPORTED = 0x204,
  SYSTEM_INFO_VIRTUAL_MEMORY_SUPPORTED = 0x205,
  SYSTEM_INFO_XNACK_ENABLED = 0x206,
};

enum {
  AGENT_INFO_COOPERATIVE_COMPUTE_UNITS = 0xA014,
  AGENT_INFO_MEMORY_AVAILABLE = 0xA015,
  AGENT_INFO_TIMESTAMP_FREQUENCY = 0xA016,
  AGENT_INFO_COPY_ENGINES = 0xA10A,
  AGENT_INFO_XGMI_COPY_ENGINES = 0xA10B,
  AGENT_INFO_XCC_COUNT = 0xA111,
  AGENT_INFO_NEAREST_CPU = 0xA113,
  AGENT_INFO_MEMORY_PROPERTIES = 0xA114,
  AGENT_INFO_AQL_EXTENSIONS = 0xA115,
  AGENT_INFO_SCRATCH_LIMIT_MAX = 0xA116,
  AGENT_INFO_SCRATCH_LIMIT_CURRENT = 0xA117,
};

enum {
  POOL_INFO_ALLOC_MAX_SIZE = 16,
  POOL_INFO_RECOMMENDED_GRANULE = 18,
};

enum { QUEUE_INFO_AGENT, QUEUE_INFO_DOORBELL_ID };

static inline hsa_status_t answer(void *out, const void *value, size_t size) {
  memcpy(out, value, size);
  return HSA_STATUS_SUCCESS;
}

static inline hsa_status_t valid_if(bool holds) {
  return holds ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

// Answers a query for an attribute, whose type the specification fixes.
#define ANSWER(out, type, ...) answer(out, &(type){__VA_ARGS__}, sizeof(type))
