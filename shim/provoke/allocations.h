// What the memory limit, `hiperr explore` and the records do with a call that allocates.
#pragma once

#include "shim/base/call.h"

int allocation_run(struct call *call);
