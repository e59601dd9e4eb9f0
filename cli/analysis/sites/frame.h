// One frame of the source, in a program, a script or a kernel, and whose code it is.
#pragma once

#include "cli/analysis/binary/symbols.h"

enum frame_owner {
  FRAME_OF_USER,
  FRAME_OF_RUNTIME, // a function of HIP's or CUDA's headers, or a compiler's stub for a kernel
  FRAME_OF_SYSTEM,  // the C or C++ library, with its templates
  FRAME_OF_BINDING, // libffi, ctypes, cffi, the interpreter or generated code, which unrelated calls share
  FRAME_OF_TEST_FRAMEWORK,
  FRAME_OF_INSTALLED_LIBRARY, // also Python's own library
};

// All texts here are interned, and NULL if unknown.
struct frame {
  const char *function;
  const char *file;
  int line; // 0 if unknown
  enum frame_owner owner;
  const char *module; // NULL in a script and in generated code
  uint64_t offset;
  const char *place; // "sort.hip:41", else "libsort.so+0x1a2b"; never NULL
  const char *test;  // the test whose body this is
};

// `module` is interned, or NULL. `binary` is its file, or NULL if that is not at hand.
struct frame frame_of_code(const struct source_position *position, const char *module,
                           const struct binary *binary, uint64_t offset);
struct frame frame_of_script(const char *function, const char *file, int line);

// The struct frame of the instruction at an address of a GPU's code object: the inlined functions, innermost
// first, then the one that holds them. At least one, also if the file cannot be read.
GArray *frames_in_code_object(const char *path, uint64_t address);
