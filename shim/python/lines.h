#pragma once

#include "shim/python/objects.h"

// The line of a frame's instruction; 0 if it has none.
uint32_t python_line(struct python_reader *reader, const struct python_place *place);
