// What the whole of a function tells of its stack frame, beyond the paths that start at one of its calls.
#pragma once

#include "cli/analysis/binary/code.h"
#include "cli/analysis/flow/machine.h"

// Where the machine takes rbp to point, in a function with a frame pointer. rsp lies far below.
#define FRAME_BASE (UINT64_C(2) << 40)
#define STACK_BASE (UINT64_C(1) << 40)

enum { OBJECT_BYTES = 64 }; // how far beyond a pointer that it is given a callee is taken to reach

// What frame_before_call keeps of the functions of one binary.
GHashTable *frame_readings_new(void);

// The machine as the code before a call leaves it, with the arguments still in their registers.
// `outputs` gets a struct extent for each argument that points to variables which the function has set.
// Returns the call, or NULL if the function cannot be read.
const struct instruction *frame_before_call(struct code *code, GHashTable *readings, uint64_t return_address,
                                            struct machine *machine, GArray *outputs);

// Whether code that is not among `visited`, such as an exception handler, may get at a local variable.
bool frame_may_read(struct code *code, uint64_t return_address, uint64_t variable, GHashTable *visited);

// Whether a variable may be part of an object at a lower address: the function fills that object itself, and
// takes no address between the two.
bool frame_may_be_member(struct code *code, uint64_t return_address, uint64_t variable, uint64_t object);
