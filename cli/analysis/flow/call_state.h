// What is known of a machine before a recorded call, from a walk that starts at the entry of its function.
#pragma once

#include "cli/analysis/flow/walk.h"

// The machine stands after the call's instruction, and has the arguments still in place.
struct machine call_state_at(struct code_address call);

// The same for a chain's first call, with the frames of `callers` of its callers, so that pointers to their
// variables are known. False if the calls between them cannot be followed.
bool call_state_within(struct call_chain chain, size_t callers, struct machine *machine);

// A path whose machines have just got these results from the call before which `machine` stands. Takes over
// `machine`.
struct path path_after_call(const struct walk *walk, struct machine machine, const struct value *results);
