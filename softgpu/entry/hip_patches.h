// The three places where the software GPU writes into HIP's own memory, as no answer of HSA's has the effect.
// docs/software-gpu.md lists them for users.
#pragma once

#include "softgpu/base/abi.h"

#include <link.h>

// Makes a library sleep while kernels run, where it would call sched_yield. It is given by its address and
// the values of its dynamic section.
void patch_yielding(uintptr_t base, const uintptr_t dynamic[DT_NUM]);

// Must see each query about a GPU. HIP has answers written straight into its description of the device, so
// `value` shows where that is. Clears its claim to images, and with SOFTHSA_OVERCOMMIT raises its limit.
void patch_device_description(hsa_agent_t gpu, int attribute, void *value);
