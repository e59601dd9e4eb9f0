// Who is calling decides where a call goes: the runtime calls its own exports, and a process can hold two
// copies.
#pragma once

#include "shim/base/call.h"
#include "shim/loader/runtime.h"

// Sets the call's target, NULL if there is none. True if the call is the program's own, for the observed
// runtime.
bool callers_route(struct call *call, bool is_routed);

// The copy that holds this address, and the one to which the loader would bind code at it; or NULL.
const struct runtime *callers_runtime_holding(uintptr_t address);
const struct runtime *callers_runtime_in_scope(uintptr_t caller);
