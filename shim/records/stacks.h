// The stacks of calls, as module and offset. None of this may be called under process_lock.
#pragma once

#include "shim/base/call.h"
#include "shim/loader/module.h"

struct return_point {
  const uintptr_t *place; // on the stack
  uintptr_t address;
};

// How many of a stack's return addresses still lie where they did. From the inside out, each match vouches
// that the next place is still part of the stack.
static inline size_t stack_matching_depth(const struct return_point *points, size_t depth) {
  size_t matching = 0;
  while (matching < depth && *points[matching].place == points[matching].address)
    matching++;
  return matching;
}

struct stack {
  uint32_t record_id; // 0 if it is not in the records
  uint32_t depth;     // of `points`
  const struct return_point
      *points;  // good until the thread takes another stack; NULL if no repeat can be told
  uint64_t key; // the same in every run of the same binaries
};

// The innermost frames of a call that is still under way, RECORD_MAX_FRAMES at most.
struct stack stack_of_call(const struct call *call, uint32_t max_depth);

// Of one frame, for a call that has returned.
uint32_t stack_of_return_address(uintptr_t return_address);

// The id of its RECORD_MODULE, or 0.
uint32_t stack_record_module(struct module *module);
