#include "shim/python/layout.h"

#include <stddef.h>

// clang-format off
static const struct python_layout layouts[] = {
    {.minor = 10,
     .thread = {.frame = 24},
     .frame = {.code = 32, .caller = 24, .position = 96, .values = 64},
     .code = {.file = 104, .name = 112, .first_line = 40, .lines = 120, .instructions = 48, .names = 64,
              .local_names = 72, .stack_size = 32},
     .object = {.ascii_data = 48, .compact_data = 72, .tuple_items = 24},
     .opcodes = {.pops = {1}, .returns = {83}, .stores_name = {90, 97}, .stores_local = {125},
                 .calls = {{131, 131, 1}, {141, 142, 1}, {161, 161, 1}}}},
    {.minor = 11,
     .thread = {.c_frame = 56, .frame_in_c_frame = 8},
     .frame = {.code = 32, .caller = 48, .position = 56, .is_entry = 68, .locals = 72},
     .code = {.file = 112, .name = 128, .first_line = 72, .lines = 136, .instructions = 184,
              .first_traceable = 168, .names = 32, .local_names = 96, .local_count = 76, .stack_size = 68},
     .object = {.ascii_data = 48, .compact_data = 72, .tuple_items = 24},
     // A specialised PRECALL makes the call itself, and skips the CALL that follows it.
     .opcodes = {.pops = {1}, .returns = {83}, .stores_name = {90, 97}, .stores_local = {125, 161, 167},
                 .calls = {{22, 24, 5}, {171, 171, 5}, {142, 142, 1}, {64, 67, 7}, {72, 73, 7}, {76, 81, 7},
                           {113, 113, 7}, {166, 166, 7}}}},
    {.minor = 12,
     .thread = {.c_frame = 56},
     .frame = {.caller = 8, .position = 56, .owner = 70, .locals = 72},
     .code = {.file = 112, .name = 128, .first_line = 68, .lines = 136, .instructions = 192,
              .first_traceable = 176, .names = 32, .local_names = 96, .local_count = 72, .stack_size = 64},
     .object = {.ascii_data = 40, .compact_data = 56, .tuple_items = 24},
     .opcodes = {.pops = {1}, .returns = {83, 242}, .stores_name = {90, 97}, .stores_local = {125, 154, 158},
                 .calls = {{23, 24, 4}, {28, 29, 4}, {34, 34, 4}, {38, 48, 4}, {171, 171, 4}, {241, 241, 4},
                           {142, 142, 1}, {244, 244, 1}}}},
    {.minor = 13,
     .thread = {.frame = 72},
     .frame = {.caller = 8, .position = 56, .owner = 70, .locals = 72},
     .code = {.file = 112, .name = 128, .first_line = 68, .lines = 136, .instructions = 200,
              .first_traceable = 184, .names = 32, .local_names = 96, .local_count = 72, .stack_size = 64},
     .object = {.ascii_data = 40, .compact_data = 56, .tuple_items = 24},
     .opcodes = {.pops = {32}, .returns = {36, 239}, .stores_name = {113, 114}, .stores_local = {110},
                 .stores_two_locals = {111, 112},
                 .calls = {{53, 53, 4}, {162, 181, 4}, {244, 244, 4}, {54, 54, 1}, {57, 57, 1},
                           {245, 246, 1}}}},
    {.minor = 14,
     .thread = {.frame = 72},
     .frame = {.caller = 8, .position = 56, .owner = 74, .locals = 80},
     .code = {.file = 112, .name = 128, .first_line = 68, .lines = 136, .instructions = 208,
              .first_traceable = 192, .names = 32, .local_names = 96, .local_count = 72, .stack_size = 64},
     .object = {.ascii_data = 40, .compact_data = 56, .tuple_items = 32},
     .opcodes = {.pops = {31}, .returns = {35, 246}, .stores_name = {115, 116}, .stores_local = {112},
                 .stores_two_locals = {113, 114},
                 .calls = {{52, 52, 4}, {55, 55, 4}, {143, 165, 4}, {250, 251, 4}, {4, 4, 1},
                           {252, 252, 1}}}},
};
// clang-format on

const struct python_layout *python_layout(int minor) {
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
    if (layouts[i].minor == minor)
      return &layouts[i];
  return NULL;
}
