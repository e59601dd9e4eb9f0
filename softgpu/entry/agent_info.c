#include "agent_info.h"

#include "hip_patches.h"
#include "softgpu/base/agents.h"
#include "softgpu/card/card.h"
#include "softgpu/memory/pools.h"

#include <stdio.h>

// What all cards have in common. The two clocks are the interpreter's.
enum {
  WAVES_PER_UNIT = 32,
  CLOCK_MHZ = 1000,
  TIMESTAMP_HZ = 100000000,
  SCRATCH_BYTES = 1 << 30,
  QUEUE_PACKETS = 1 << 17,
};

// The sizes of the buffers that callers pass.
enum { NAME_BYTES = 64, UUID_BYTES = 21, EXTENSION_MASK_BYTES = 128 };

static const char isa_prefix[] = "amdgcn-amd-amdhsa--";

static bool claims_images;

void agents_claim_images(void) {
  claims_images = true;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void *), void *data) {
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (hsa_agent_t agent = {CPU_AGENT}; agent_exists(agent) && status == HSA_STATUS_SUCCESS; agent.handle++)
    status = callback(agent, data);
  return status;
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t, void *),
                                    void *data) {
  return callback((hsa_isa_t){1}, data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
  size_t size = sizeof isa_prefix + strlen(card()->isa);
  switch (attribute) {
  case HSA_ISA_INFO_NAME_LENGTH: return ANSWER(value, uint32_t, size);
  case HSA_ISA_INFO_NAME: snprintf(value, size, "%s%s", isa_prefix, card()->isa); return HSA_STATUS_SUCCESS;
  default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t agent, uint16_t version_major,
                                           uint16_t version_minor, bool *result) {
  return ANSWER(result, bool, false);
}

// The image extension with room for no image: without it HIP has no pitch, and hipMallocPitch fails.
static hsa_status_t image_info(int attribute, void *value) {
  switch (attribute) {
  case HSA_AGENT_INFO_EXTENSIONS:
    return ANSWER(value, uint8_t[EXTENSION_MASK_BYTES], 1 << HSA_EXTENSION_IMAGES);
  case HSA_EXT_AGENT_INFO_MAX_IMAGE_RORW_HANDLES: return ANSWER(value, uint32_t, claims_images);
  case HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS:
  case HSA_EXT_AGENT_INFO_MAX_IMAGE_RD_HANDLES:
  case HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS:
  case HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS:
  case HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS:
  case HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS: return ANSWER(value, uint32_t, 0);
  case HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS:
  case HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS: return ANSWER(value, uint32_t[2], 0);
  case HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS: return ANSWER(value, uint32_t[3], 0);
  default: log_line("unknown agent attribute %#x", attribute); return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

// What all agents have in common.
static hsa_status_t model_info(int attribute, void *value) {
  static uint32_t flush_registers[2];
  const struct model *model = card()->model;
  switch (attribute) {
  case HSA_AMD_AGENT_INFO_PRODUCT_NAME: return ANSWER(value, char[NAME_BYTES], "softhsa");
  case HSA_AGENT_INFO_PROFILE: return ANSWER(value, hsa_profile_t, HSA_PROFILE_BASE);
  case HSA_AGENT_INFO_VERSION_MAJOR:
  case HSA_AGENT_INFO_VERSION_MINOR: return ANSWER(value, uint16_t, 1);
  case HSA_AGENT_INFO_WAVEFRONT_SIZE: return ANSWER(value, uint32_t, card()->is_rdna ? 32 : 64);
  case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return ANSWER(value, uint32_t, MAX_WORKGROUP_SIZE);
  case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
    return ANSWER(value, uint16_t[3], MAX_WORKGROUP_SIZE, MAX_WORKGROUP_SIZE, MAX_WORKGROUP_SIZE);
  case HSA_AGENT_INFO_GRID_MAX_DIM: return ANSWER(value, hsa_dim3_t, INT32_MAX, UINT16_MAX, UINT16_MAX);
  case HSA_AGENT_INFO_GRID_MAX_SIZE: return ANSWER(value, uint32_t, UINT32_MAX);
  case HSA_AGENT_INFO_CACHE_SIZE: return ANSWER(value, uint32_t[4], model->l1_kib << 10, model->l2_kib << 10);
  case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return ANSWER(value, uint32_t, QUEUE_PACKETS);
  case HSA_AMD_AGENT_INFO_CACHELINE_SIZE: return ANSWER(value, uint32_t, model->cache_line_bytes);
  case HSA_AMD_AGENT_INFO_CHIP_ID: return ANSWER(value, uint32_t, model->chip_id);
  case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
  case AGENT_INFO_COOPERATIVE_COMPUTE_UNITS: return ANSWER(value, uint32_t, model->compute_units);
  case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
  case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY: return ANSWER(value, uint32_t, CLOCK_MHZ);
  case HSA_AMD_AGENT_INFO_MEMORY_WIDTH: return ANSWER(value, uint32_t, model->memory_bus_bits);
  case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: return ANSWER(value, uint32_t, WAVES_PER_UNIT);
  case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU: return ANSWER(value, uint32_t, card()->is_rdna ? 2 : 4);
  case HSA_AMD_AGENT_INFO_HDP_FLUSH:
    return ANSWER(value, hsa_amd_hdp_flush_t, &flush_registers[0], &flush_registers[1]);
  case HSA_AMD_AGENT_INFO_DOMAIN:
  case HSA_AMD_AGENT_INFO_ASIC_REVISION:
  case AGENT_INFO_XGMI_COPY_ENGINES: return ANSWER(value, uint32_t, 0);
  case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES: return ANSWER(value, bool, true);
  case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS: return ANSWER(value, bool, false);
  case AGENT_INFO_TIMESTAMP_FREQUENCY: return ANSWER(value, uint64_t, TIMESTAMP_HZ);
  case AGENT_INFO_COPY_ENGINES: return ANSWER(value, uint32_t, COPY_ENGINES);
  case AGENT_INFO_XCC_COUNT: return ANSWER(value, uint32_t, model->chiplets);
  case AGENT_INFO_NEAREST_CPU: return ANSWER(value, hsa_agent_t, CPU_AGENT);
  case AGENT_INFO_MEMORY_PROPERTIES:
  case AGENT_INFO_AQL_EXTENSIONS: return ANSWER(value, uint64_t, 0);
  case AGENT_INFO_SCRATCH_LIMIT_MAX:
  case AGENT_INFO_SCRATCH_LIMIT_CURRENT: return ANSWER(value, uint64_t, SCRATCH_BYTES);
  default: return image_info(attribute, value);
  }
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
  if (!agent_exists(agent))
    return HSA_STATUS_ERROR_INVALID_AGENT;
  uint32_t number = agent.handle;
  bool is_gpu = number != CPU_AGENT;
  if (is_gpu)
    patch_device_description(agent, (int)attribute, value);

  switch ((int)attribute) {
  case HSA_AGENT_INFO_NAME: {
    const char *name = is_gpu ? card()->isa : "cpu";
    snprintf(value, NAME_BYTES, "%.*s", (int)strcspn(name, ":"), name);
    return HSA_STATUS_SUCCESS;
  }
  case HSA_AMD_AGENT_INFO_UUID: snprintf(value, UUID_BYTES, "GPU-%016x", number); return HSA_STATUS_SUCCESS;
  case HSA_AGENT_INFO_DEVICE:
    return ANSWER(value, hsa_device_type_t, is_gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
  case HSA_AGENT_INFO_NODE:
  case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID: return ANSWER(value, uint32_t, number - CPU_AGENT);
  case HSA_AMD_AGENT_INFO_BDFID: return ANSWER(value, uint32_t, number << 8); // a PCI bus of its own
  case AGENT_INFO_MEMORY_AVAILABLE: return ANSWER(value, uint64_t, memory_available(agent));
  default: return model_info((int)attribute, value);
  }
}
