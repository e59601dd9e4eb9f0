// Why the runtime refused a launch.
#pragma once

#include "shim/base/call.h"

// After the failure of a launch has been recorded. Only its first occurrence is looked into.
void refusal_record(const struct call *call, int error);
