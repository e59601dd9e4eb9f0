// The stacks of calls, as module and offset. None of this may be called under process_lock.
#pragma once

#include "shim/base/call.h"

struct stack {
  uint32_t record_id; // 0 if it is not in the records
  uint64_t key;       // the same in every run of the same binaries
};

// Of a call that is still under way.
struct stack stack_of_call(const struct call *call);

// Of one frame, for a call that has returned.
uint32_t stack_of_return_address(uintptr_t return_address);
