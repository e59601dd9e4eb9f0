// What a frame is calling, from the objects on its stack of values.
#pragma once

#include "shim/python/objects.h"

// Whether it is a ctypes function that gives each result to another function first.
bool python_calls_checked_function(const struct python_layout *layout, const struct python_place *place);

// Whether it is the function of that frame, and not one of C that has called the function in turn.
bool python_calls(const struct python_layout *layout, const struct python_place *place,
                  const struct python_place *callee);
