// What a frame's code object tells about the instruction that the frame is at.
#pragma once

#include "shim/python/objects.h"

struct python_place {
  uintptr_t frame, code;
  int32_t position;  // in code units of two bytes
  bool is_past_call; // it has moved to the last unit of its instruction
};

// 0 if the instruction has none.
uint32_t python_line(struct python_reader *reader, const struct python_place *place);

// Of common/python_flags.h.
uint32_t python_fate_of_value(struct python_reader *reader, const struct python_place *place);

// Whether the frame is calling a ctypes function that has an errcheck, which sees every result.
bool python_calls_errcheck(const struct python_layout *layout, const struct python_place *place);
