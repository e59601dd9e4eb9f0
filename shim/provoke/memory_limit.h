// HIPERR_MEMORY_LIMIT: makes each device look like a smaller one.
#pragma once

#include "shim/base/call.h"

// Runs a call that allocates device memory.
int memory_limit_allocate(struct call *call);

// Runs a call with one of the roles from FIRST_LIMIT_ROLE on.
int memory_limit_run(struct call *call);
