// The sites of the records: which function was called, from which stack, and in which test. Each gives an id,
// or 0.
#pragma once

#include "shim/base/call.h"

uint32_t recorder_site(const struct call *call);

// With no Python frames and no test.
uint32_t recorder_site_of_stack(uint32_t stack, int function);

// With one frame, for a call that has returned.
uint32_t recorder_site_of_caller(struct caller caller);

// Names the call's stack in every run of the same binaries and scripts.
uint64_t site_key(const struct call *call);

struct past_call {
  struct caller caller; // its return address is 0 if there is no such call
  uint32_t site;        // with the whole stack, Python's too; may be 0
  const struct record_file *file;
};

// Records the call's stack, so it is not for calls that must stay cheap. Not under process_lock.
struct past_call past_call_of(const struct call *call);

// In this process's records, or 0. Only one frame is left of a call from before a fork.
uint32_t past_call_site(struct past_call past);

// The call that left an error, kept for the read that may find it.
struct origin {
  struct caller caller;  // with no return address if hiperr did not see the call
  struct module *module; // if it was looked up at the time
  uint64_t bytes;
  uint64_t call_number;
  unsigned cause;
};
