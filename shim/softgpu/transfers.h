// Copies by the copy engines, which wait for signals as packets do.
#pragma once

#include "abi.h"

// A copy in up to three dimensions, in bytes.
struct box {
  hsa_pitched_ptr_t to, from;
  size_t width, rows, planes;
};

void copy_box(const struct box *box);

// With the scheduler's lock held: runs the first transfer that is ready, and says whether there was one.
bool transfers_advance(void);
