// Where each release of CPython keeps what a stack is made of, in bytes from the start of each structure.
// These are the builds with a GIL for x86-64; tests/python checks the numbers against their headers.
#pragma once

#include <stdint.h>

// The same in all of them.
enum {
  OBJECT_TYPE = 8,
  OBJECT_SIZE = 16,
  TYPE_NAME = 24,
  BYTES_DATA = 32,
  TEXT_STATE = 32,
  THREAD_OLDER = 8,
  CTYPES_ERRCHECK = 144,
  FIRST_SHIM_OWNER = 3, // frames with such an owner mark where C calls Python
};

// The opcodes from `first` to `last` call, and the next instruction lies `length` code units on.
struct python_call {
  uint8_t first, last, length;
};

// A field that a release lacks is 0.
struct python_layout {
  int minor;
  struct {
    uint16_t frame, c_frame, frame_in_c_frame;
  } thread;
  struct {
    uint16_t code, caller, position, owner, is_entry, locals, values;
  } frame;
  struct {
    uint16_t file, name, first_line, lines, instructions, first_traceable, names, local_names, local_count,
        stack_size;
  } code;
  struct {
    uint16_t ascii_data, compact_data, tuple_items;
  } object;
  // Each list ends with a zero, and has the specialised and instrumented forms too.
  struct {
    uint8_t pops[2], returns[3], stores_name[3], stores_local[4], stores_two_locals[3];
    struct python_call calls[12];
  } opcodes;
};

// NULL for a release 3.`minor` that is not known.
const struct python_layout *python_layout(int minor);
