// Runs the rest of a function on a given result, along every path that this result leaves open, and tells
// what the function does about it. docs/sites.md describes the method and its bounds.
#pragma once

#include "cli/analysis/binary/code.h"
#include "cli/analysis/flow/callees.h"
#include "cli/analysis/flow/reaction.h"

// Keeps what was found out about one binary.
struct flow *flow_new(struct code *code);
void flow_free(struct flow *flow);

// `origin` is the kind of call that first gave the result. The reaction lives as long as `flow`.
const struct reaction *flow_follow(struct flow *flow, uint64_t return_address, enum callee origin,
                                   struct value result);

// Whether an argument of the call that returns to this address is a constant, and which. The first has index
// 0.
bool flow_constant_argument(struct code *code, uint64_t return_address, int index, uint32_t *value);
