// What `hiperr explore` calls an allocation site.
#pragma once

#include "cli/run/commands/explore/allocation_sites.h"

// For each allocation (const struct allocation *), an interned name that no other has: its call, the line
// that handles its failure, its test, and the callers that tell it from the rest. For example,
// "hipMalloc(4 MiB) at pool.hip:41, called from sort.hip:12 in Sort.Large".
GPtrArray *name_allocation_sites(const GPtrArray *allocations);
