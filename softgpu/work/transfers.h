// Copies, and the copy engines, which wait for signals as packets do.
#pragma once

#include "softgpu/base/abi.h"

// A copy in up to three dimensions. All figures are in bytes.
struct box {
  hsa_pitched_ptr_t to, from;
  size_t width, rows, planes;
};

hsa_pitched_ptr_t moved(hsa_pitched_ptr_t place, size_t x, size_t row, size_t plane);
void copy_box(const struct box *box);

// These two need the monitor's lock. The second runs the first transfer that is ready, and says whether there
// was one.
void transfers_add(struct box box, uint32_t count, const hsa_signal_t *dependencies, hsa_signal_t completion);
bool transfers_advance(void);
