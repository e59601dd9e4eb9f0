// The loaded code objects, which HSA calls executables, and their kernels.
#pragma once

#include "image.h"
#include "softgpu/api/observer.h"
#include "softgpu/interpreter/interpreter.h"

struct executable {
  struct image image;
  struct softhsa_code_object file; // a copy for the observer, if there is one
  struct kernel *kernels;
  size_t kernel_count;
  struct decoded_code *code;
  unsigned running_kernels; // it is not unloaded under them
};

struct kernel {
  const char *descriptor;
  const char *name; // the descriptor's, which ends in ".kd"
  struct executable *executable;
  struct builtin *builtin; // from malloc, once builtin_for has looked at it
};

// With the monitor's lock held: the kernel whose descriptor is at an address, and the code object that holds
// an address; or NULL.
struct kernel *kernel_at(uint64_t kernel_object);
struct executable *executable_at(uint64_t address);

uint32_t kernel_argument_bytes(const struct kernel *kernel);

// Demangled, and from malloc.
char *kernel_readable_name(const struct kernel *kernel);

// Without the ".kd", for "%.*s".
static inline int kernel_name_length(const struct kernel *kernel) {
  return (int)(strlen(kernel->name) - strlen(".kd"));
}
