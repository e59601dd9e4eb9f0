// What the arguments of a launch say.
#pragma once

#include "shim/base/call.h"

// The name of the kernel that a launch with this result was for, or NULL.
const char *launch_kernel_name(const struct call *call, int result);
