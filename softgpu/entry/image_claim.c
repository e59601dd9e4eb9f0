// HIP shows us where the claim is: it has the number of samplers written straight into a field close by.
#include "image_claim.h"

#include "softgpu/base/agents.h"

// A release that lays these out otherwise has another value in the middle, and is left alone.
struct neighbours {
  uint32_t has_images;
  size_t parameter_bytes;
  uint32_t samplers;
};
enum { PARAMETER_BYTES = 1024 };

static struct neighbours *descriptions[AGENT_LIMIT];

void image_claim_observe_query(hsa_agent_t gpu, int attribute, void *value) {
  struct neighbours **description = &descriptions[gpu.handle];
  if (attribute == HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS)
    *description = (struct neighbours *)((char *)value - offsetof(struct neighbours, samplers));

  // HIP asks for this after it has made the claim.
  if (attribute == AGENT_INFO_XCC_COUNT && *description) {
    if ((*description)->parameter_bytes == PARAMETER_BYTES && (*description)->has_images == 1)
      (*description)->has_images = 0;
    *description = NULL;
  }
}
