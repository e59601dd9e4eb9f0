// The Python stack of the calling thread. Nothing here takes a lock or the GIL, calls malloc, or changes
// errno.
#pragma once

#include <stdint.h>

#include "shim/loader/elf_object.h"

// To be told of every module. The first one that is a CPython is the one that is read.
void python_module_loaded(struct elf_object object);
void python_module_unloaded(struct elf_object object);

// A hash of the stack's contents, the same in every run; 0 if the thread is not running Python.
uint64_t python_stack_key(void);

struct python_frame {
  const char *file, *function;
  uint32_t line;
  uint32_t flags;   // of common/python_code.h
  const void *code; // the structure of a RECORD_PYTHON_CODE, of at most 16 KiB; or NULL
  uint16_t code_size;
  uint16_t position; // of the frame's instruction within that
};

// Visits the innermost 64 frames from the outside in. It costs many times more than the key.
void python_stack_visit(void (*visit)(const struct python_frame *frame, void *context), void *context);

// NULL, or a sentence on why there are no frames.
const char *python_complaint(void);
