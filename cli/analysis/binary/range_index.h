// Finds the innermost of many nested address ranges in logarithmic time. libdw's own look-ups are linear.
#pragma once

#include <glib.h>
#include <stdint.h>

GArray *range_index_new(void);
// Of equal ranges, the one added last is the innermost.
void range_index_add(GArray *index, uint64_t start, uint64_t end, const void *value);
// Call this once, between adding and finding.
void range_index_finish(GArray *index);
// NULL if no range holds the address.
void *range_index_find(const GArray *index, uint64_t address);
