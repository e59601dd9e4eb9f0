// A copy in up to three dimensions.
#pragma once

#include "softgpu/base/abi.h"

// All figures are in bytes.
struct box {
  hsa_pitched_ptr_t to, from;
  size_t width, rows, planes;
};

static inline hsa_pitched_ptr_t moved(hsa_pitched_ptr_t place, size_t x, size_t row, size_t plane) {
  place.base = (char *)place.base + x + row * place.pitch + plane * place.slice;
  return place;
}

static inline void copy_box(const struct box *box) {
  for (size_t plane = 0; plane < box->planes; plane++)
    for (size_t row = 0; row < box->rows; row++)
      memmove(moved(box->to, 0, row, plane).base, moved(box->from, 0, row, plane).base, box->width);
}
