// The sites of the records: which function was called, from which stack, and in which test. Each gives an id,
// or 0.
#pragma once

#include "shim/base/call.h"

uint32_t recorder_site(const struct call *call);

// With one frame, for a call that has returned.
uint32_t recorder_site_of_caller(struct caller caller);

// Names the call's stack in every run of the same binaries and scripts.
uint64_t site_key(const struct call *call);
