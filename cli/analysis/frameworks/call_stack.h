// All that can tell which test made a call.
#pragma once

#include "cli/analysis/python/script.h"

struct machine_frame {
  struct code *code; // NULL if the binary is not at hand
  uint64_t return_address;
  const char *const *functions; // short names, the innermost inlined one first, up to a NULL; may be NULL
};

struct call_stack {
  const struct machine_frame *frames; // innermost first
  size_t depth;
  const GArray *script;        // from script_frames
  const char *pytest_variable; // PYTEST_CURRENT_TEST, or empty
};
