// The loaded code objects, which HSA calls executables, and their kernels.
#pragma once

#include "image.h"
#include "softgpu/interpreter/interpreter.h"

struct executable {
  struct image image;
  struct kernel *kernels;
  size_t kernel_count;
  struct decoded_code *code;
  unsigned running_kernels; // it is not unloaded under them
};

struct kernel {
  const char *descriptor;
  const char *name; // the descriptor's, which ends in ".kd"
  struct executable *executable;
};

// With the monitor's lock held: the kernel whose descriptor is at an address, or NULL.
const struct kernel *kernel_at(uint64_t kernel_object);

// Without the ".kd", for "%.*s".
static inline int kernel_name_length(const struct kernel *kernel) {
  return (int)(strlen(kernel->name) - strlen(".kd"));
}
