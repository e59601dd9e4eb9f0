// Watches the paths of one function, and writes down its reaction.
#pragma once

#include "cli/analysis/flow/machine.h"
#include "cli/analysis/flow/reaction.h"

struct witness {
  struct reaction *reaction;
  uint64_t after;        // the end of the function's own instruction that is being executed, be it a call
  GHashTable *visited;   // the function's own instructions
  GHashTable *variables; // the addresses of those of its variables in which the result was stored
  GHashTable *lent;      // addresses just below those, which it passed to functions that were not entered
  GHashTable *deeds;     // what the reaction's `course` is the sum of
  bool is_kept;          // by optimised code, in a register or on the stack, so that it outlasts calls
};

struct witness witness_new(struct reaction *reaction);
void witness_clear(struct witness *witness);

void witness_event(struct witness *witness, enum event_kind kind, uint64_t after);
// Something that counts towards the course: an instruction, and a number that it involves.
void witness_deed(struct witness *witness, uint64_t address, uint64_t number);
// A value goes where it cannot be followed.
void witness_escape(struct witness *witness, uint64_t address, struct value value);
// `last_read` is the return address of the latest read of the stored error on this path.
void witness_effect(struct witness *witness, const struct instruction *instruction,
                    const struct effect *effect, uint64_t last_read);
// Where the instruction has put the result. `top` is rsp as a callee found it, and 0 in the function itself.
void witness_keeping(struct witness *witness, const struct machine *machine,
                     const struct instruction *instruction, const struct effect *effect, uint64_t top);
