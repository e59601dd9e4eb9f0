// SOFTHSA_OVERCOMMIT: a runtime that grants allocations larger than the device.
#pragma once

#include "softgpu/base/abi.h"

// A GPU grants this many times the memory that it reports.
enum { OVERCOMMIT_FACTOR = 16 };

// Sees each query about a GPU, and lifts HIP's own limit on one allocation once HIP has worked it out.
void overcommit_observe_query(hsa_agent_t gpu, int attribute, void *value);
