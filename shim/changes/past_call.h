// A call that a later finding may have to name.
#pragma once

#include "shim/base/call.h"

struct past_call {
  struct caller caller; // its return address is 0 if there is no such call
  uint32_t site;        // with the whole stack, Python's too; may be 0
  const struct record_file *file;
};

// Records the call's stack, so it is not for calls that must stay cheap. Not under process_lock.
struct past_call past_call_of(const struct call *call);

// In this process's records, or 0. Only one frame is left of a call from before a fork.
uint32_t past_call_site(struct past_call past);
