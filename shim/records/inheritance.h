// A forked child starts with empty records, but its thread may have a failure pending from before the fork.
#pragma once

#include "shim/records/record_file.h"

// Copies a failure or a step from an ancestor's file, with all that it refers to, and counts one occurrence
// of that history. Returns the copy's id, or 0.
uint32_t inherit_history(const struct record_file *ancestors, uint32_t node);
