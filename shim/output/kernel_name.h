#pragma once

#include "shim/base/call.h"

// The name of the kernel that a launch with this result was for, or NULL.
const char *kernel_name_of(const struct call *call, int result);
