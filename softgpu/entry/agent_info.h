// What HSA tells about each agent.
#pragma once

// Before 6.2, HIP refuses hipMallocPitch on a device without images. After this the GPUs have them, of size
// 0.
void agents_claim_images(void);
