// What the arguments of the allocating calls mean.
#pragma once

#include "shim/base/call.h"

// What the call asks for: UINT64_MAX if that overflows, 0 for an array.
uint64_t allocation_bytes(const struct call *call);

// What a call that succeeded got, with its rows padded to their pitch.
uint64_t allocation_granted_bytes(const struct call *call);

bool allocation_is_stream_ordered(const struct call *call);
void *allocation_stream(const struct call *call);

// Where the pointer or the handle goes.
void **allocation_output(const struct call *call);

// Leaves that as the runtime does when memory has run out.
void allocation_clear_output(const struct call *call);
