// Under --runtime: the functions whose arguments are laid out otherwise in the loaded release than in the one
// that the program was built for. A call is converted or refused, and never passed on as it is.
#pragma once

#include "shim/base/call.h"

bool bridge_concerns(int function);

// Runs such a function, in place of call_run_target.
int bridge_run(struct call *call);

// The result of a function that the loaded release does not export.
int bridge_refuse_missing(const struct call *call);
