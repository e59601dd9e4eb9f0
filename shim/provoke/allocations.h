// What the memory limit, `hiperr explore` and the records do with a call that allocates.
#ifndef HIPERR_PRELOAD_ALLOCATIONS_H
#define HIPERR_PRELOAD_ALLOCATIONS_H

#include "shim/base/call.h"

int allocation_run(struct call *call);

#endif
