// A code object's ELF file, laid out in memory with its addresses filled in.
#pragma once

#include "softgpu/base/abi.h"

struct symbol {
  const char *name;
  char *address;
  size_t size;
};

struct image {
  char *base;
  size_t size;
  struct symbol *symbols; // the variables and the kernel descriptors, in the order of their names
  size_t symbol_count;
  const uint8_t *metadata; // the contents of the note that describes the kernels, or NULL
};

// HIP has parsed the file before it comes here. The image keeps no pointer into it.
hsa_status_t image_load(struct image *image, const char *file, size_t size);
void image_unload(struct image *image);

const struct symbol *image_symbol(const struct image *image, const char *name);
