// Follows every path through a function, and into the functions that it calls. Where paths meet they become
// one, which keeps what is true of all, so a walk takes a few passes over the code.
#pragma once

#include "cli/analysis/binary/code.h"
#include "cli/analysis/flow/callees.h"
#include "cli/analysis/flow/witness.h"

// What the walks in one binary share.
struct walker *walker_new(struct code *code);
void walker_free(struct walker *walker);

// `machine` is as it was before the call.
void walk_after_call(struct walker *walker, struct origin origin, const struct machine *machine,
                     struct value result, struct witness *witness);
