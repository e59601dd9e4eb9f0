// Where the arguments of a call may lie. Machine code does not say how many there are.
#pragma once

#include "cli/analysis/flow/step.h"

struct arguments {
  uint64_t registers;  // that may hold one
  uint64_t certain;    // those of them that were set for this call
  struct extent stack; // that may hold some
  bool is_stack_certain;
};

struct arguments arguments_of(const struct machine *machine, const struct action *call);

// Each struct object that the callee can reach: through its arguments, and if it shares memory, through what
// has escaped.
GArray *objects_given(const struct machine *machine, const struct action *call);
