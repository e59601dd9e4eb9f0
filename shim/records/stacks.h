// The stacks of calls, as module and offset. None of this may be called under process_lock.
#pragma once

#include "shim/base/call.h"
#include "shim/loader/module.h"

struct stack {
  uint32_t record_id; // 0 if it is not in the records
  uint64_t key;       // the same in every run of the same binaries
};

// The innermost frames of a call that is still under way, RECORD_MAX_FRAMES at most.
struct stack stack_of_call(const struct call *call, uint32_t max_depth);

// Of one frame, for a call that has returned.
uint32_t stack_of_return_address(uintptr_t return_address);

// The id of its RECORD_MODULE, or 0.
uint32_t stack_record_module(struct module *module);
