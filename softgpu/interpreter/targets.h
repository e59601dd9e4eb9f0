#pragma once

#include "interpreter.h"

// The target that an ELF header names, or for a generic one the first that it covers. NULL if it is none.
const struct target *target_of_image(const void *image, size_t size);
