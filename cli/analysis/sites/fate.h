// What becomes of a call's result, followed from the calling function into the recorded callers of that.
#pragma once

#include "cli/analysis/sites/modules.h"

// No release of HIP or CUDA has this code, so no program singles it out.
enum { UNASSIGNED_ERROR = 90 };

// The stack of a call, from the first frame on that is no wrapper in the runtime's headers.
struct callers {
  const struct address *stack;
  size_t depth;
  enum callee origin;
};

struct fate {
  bool used, acts_alone, examines_outputs, drains;
  bool stops, throws;          // every path does, or with `throws` one or the other
  struct address user;         // the first frame that uses the result, or is assumed to
  struct address reader;       // a frame that compares the result with those of later reads
  const GArray *reader_events; // its events, or NULL if there is no such frame
  uint64_t course;
};

struct fate fate_of(struct callers callers, int result);

// Whether the code goes straight on to a call through a pointer or into another binary, which only makes the
// call `next`. The machine code alone cannot tell where such a call leads.
bool is_first_call_after(struct callers callers, struct callers next);

// What the function of one frame does with a result; NULL if its binary is not at hand.
const struct reaction *reaction_in(struct callers callers, size_t frame, struct value result);
