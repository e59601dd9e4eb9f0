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
  TYPE_CALL = 128,
  INTEGER_DIGITS = 24,
  SET_MASK = 32,
  SET_TABLE = 40,
  FUNCTION_NAME = 32,
  FUNCTION_CODE = 48,
  METHOD_FUNCTION = 16,
  BUILTIN_DEFINITION = 16,
  PARTIAL_FUNCTION = 16,
  CTYPES_RESTYPE = 128,
  CTYPES_CHECKER = 136,
  CTYPES_ERRCHECK = 144,
  FIRST_SHIM_OWNER = 3, // frames with such an owner mark where C calls Python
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
    uint16_t file, name, first_line, lines, instructions, first_traceable, names, local_count, stack_size,
        constants, handlers, monitoring;
  } code;
  struct {
    uint16_t ascii_data, compact_data, tuple_items;
  } object;
  struct {
    uint16_t lines, opcodes;
  } monitoring;
};

// NULL for a release 3.`minor` that is not known.
const struct python_layout *python_layout(int minor);
