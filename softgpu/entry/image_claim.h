// The software GPU has no images, but HIP 7.2 asks the compiler whether the target has, not HSA.
#pragma once

#include "softgpu/base/abi.h"

// Sees each query about a GPU, and takes the claim out of HIP's description of it once HIP has made it.
void image_claim_observe_query(hsa_agent_t gpu, int attribute, void *value);
