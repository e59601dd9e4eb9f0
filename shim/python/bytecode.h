// Translates the bytecode of a frame into the form that the records hold.
#pragma once

#include "common/python_code.h"
#include "shim/python/objects.h"

struct python_translation {
  size_t count;
  uint16_t position; // of the frame's instruction
  bool may_return;   // the value of that instruction, or one that it decides
  struct python_instruction instructions[PYTHON_MAX_INSTRUCTIONS];
};

// `is_outermost` says that no Python code has called it, as with the top level of a script.
void python_translate(struct python_reader *reader, const struct python_place *place, bool is_outermost,
                      struct python_translation *translation);
