#include "shim/python/layout.h"

#include <stddef.h>

// clang-format off
static const struct python_layout layouts[] = {
    {.minor = 10,
     .thread = {.frame = 24},
     .frame = {.code = 32, .caller = 24, .position = 96, .locals = 352, .values = 64},
     .code = {.file = 104, .name = 112, .first_line = 40, .lines = 120, .instructions = 48, .names = 64,
              .stack_size = 32,
              .constants = 56},
     .object = {.ascii_data = 48, .compact_data = 72, .tuple_items = 24}},
    {.minor = 11,
     .thread = {.c_frame = 56, .frame_in_c_frame = 8},
     .frame = {.code = 32, .caller = 48, .position = 56, .is_entry = 68, .locals = 72},
     .code = {.file = 112, .name = 128, .first_line = 72, .lines = 136, .instructions = 184,
              .first_traceable = 168, .names = 32, .local_count = 76, .stack_size = 68,
              .constants = 24, .handlers = 40},
     .object = {.ascii_data = 48, .compact_data = 72, .tuple_items = 24}},
    {.minor = 12,
     .thread = {.c_frame = 56},
     .frame = {.caller = 8, .position = 56, .owner = 70, .locals = 72},
     .code = {.file = 112, .name = 128, .first_line = 68, .lines = 136, .instructions = 192,
              .first_traceable = 176, .names = 32, .local_count = 72, .stack_size = 64,
              .constants = 24, .handlers = 40, .monitoring = 168},
     .monitoring = {.lines = 40, .opcodes = 56},
     .object = {.ascii_data = 40, .compact_data = 56, .tuple_items = 24}},
    {.minor = 13,
     .thread = {.frame = 72},
     .frame = {.caller = 8, .position = 56, .owner = 70, .locals = 72},
     .code = {.file = 112, .name = 128, .first_line = 68, .lines = 136, .instructions = 200,
              .first_traceable = 184, .names = 32, .local_count = 72, .stack_size = 64,
              .constants = 24, .handlers = 40, .monitoring = 176},
     .monitoring = {.lines = 32, .opcodes = 48},
     .object = {.ascii_data = 40, .compact_data = 56, .tuple_items = 24}},
    {.minor = 14,
     .thread = {.frame = 72},
     .frame = {.caller = 8, .position = 56, .owner = 74, .locals = 80},
     .code = {.file = 112, .name = 128, .first_line = 68, .lines = 136, .instructions = 208,
              .first_traceable = 192, .names = 32, .local_count = 72, .stack_size = 64,
              .constants = 24, .handlers = 40, .monitoring = 176},
     .monitoring = {.lines = 96, .opcodes = 112},
     .object = {.ascii_data = 40, .compact_data = 56, .tuple_items = 32}},
    {.minor = 15,
     .thread = {.frame = 72},
     .frame = {.caller = 8, .position = 56, .owner = 74, .locals = 80},
     .code = {.file = 112, .name = 128, .first_line = 68, .lines = 136, .instructions = 208,
              .first_traceable = 192, .names = 32, .local_count = 72, .stack_size = 64,
              .constants = 24, .handlers = 40, .monitoring = 176},
     .monitoring = {.lines = 104, .opcodes = 120},
     .object = {.ascii_data = 40, .compact_data = 56, .tuple_items = 32}},
};
// clang-format on

const struct python_layout *python_layout(int minor) {
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
    if (layouts[i].minor == minor)
      return &layouts[i];
  return NULL;
}
