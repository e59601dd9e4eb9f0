// The Python frames of a site, with the bytecode that they ran.
#pragma once

#include "cli/analysis/records/record_file.h"
#include "common/python_code.h"

struct script_code {
  size_t count;
  const struct python_instruction *instructions;
};

// The texts and the code are interned. It has no padding, so equal frames have equal bytes.
struct script_frame {
  const char *function, *file;
  const struct script_code *code; // never NULL
  int line;                       // 0 if unknown
  uint16_t flags;                 // enum python_flags
  uint16_t position;
};

// Of struct script_frame, innermost first; empty if the site's thread ran no Python.
GArray *script_frames(const struct record_file *file, const struct entry *site);

static inline const struct script_frame *script_frame_at(const GArray *frames, size_t index) {
  return &g_array_index(frames, struct script_frame, index);
}

// The index of the first instruction at or after a position; that of a PYTHON_UNREADABLE if it is not
// recorded.
size_t script_index_of(const struct script_code *code, int32_t position);

// The index of the call that a frame is in; and of the instruction that gets its value, or 0 if that is no
// call.
size_t script_call_of(const struct script_frame *frame);
size_t script_after_call(const struct script_frame *frame);

// The instruction that loads the function of a call without arguments; else NULL.
const struct python_instruction *script_function_of(const struct script_code *code, size_t call);

// Whether the innermost frame calls a function that is named for a read of the stored error.
bool script_calls_a_read(const GArray *frames);

// How many frames, from the innermost on, only return the value of their call. Never all.
size_t script_count_returning(const GArray *frames);
