// The machine's stack of one call, as source lines and as code to follow.
#pragma once

#include "cli/analysis/flow/step.h"
#include "cli/analysis/sites/frame.h"
#include "cli/analysis/sites/modules.h"

// No release of HIP or CUDA has this code, so no program singles it out.
enum { UNASSIGNED_ERROR = 90 };

struct stack {
  const char *call;
  size_t depth; // at least 1
  struct address *addresses;
  // As far as the result can be followed: up to a binary that is not at hand, generated code or libffi.
  struct call_chain chain;
  bool ends_in_libffi;

  size_t frame_count;
  struct frame *frames; // of the source, innermost first
  size_t *origins;      // for each of them, its index among the addresses
  size_t wrapper_count; // of those frames; the next is the line of the call
};

// Kept for ever.
struct stack *stack_new(const char *call, const struct address *addresses, size_t depth);

// The source's innermost frame at an instruction of one of the chain's functions, that is not the runtime's
// own.
struct frame stack_frame_at(const struct stack *stack, struct code_address instruction);
