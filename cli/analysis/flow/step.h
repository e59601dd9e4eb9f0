// Runs one machine up to its next action: something that other code can notice, or that needs a
// choice.
#pragma once

#include "cli/analysis/flow/callees.h"
#include "cli/analysis/flow/execute.h"

enum action_kind {
  ACTION_NONE,
  ACTION_CALL,
  ACTION_STORE,  // to memory that is not private
  ACTION_BRANCH, // on a condition that is not known, or through a jump table
  ACTION_LOOP,   // known branches have led back so often that paths must be joined
  ACTION_RETURN, // from the outermost frame that is followed
  ACTION_THROW,  // with no handler that is known to catch it
  ACTION_HALT,
  ACTION_LOST, // the next instruction is not known
};

struct action {
  enum action_kind kind;
  const struct instruction *instruction; // NULL if it cannot be read
  struct callee callee;
  bool is_tail_call;
  bool is_entered; // the walk follows the call into the function
  unsigned size;   // of `data`
  struct value
      target; // the address of a store, a call or a jump; or in its lowest byte, a branch's condition
  struct value data;
};

// The recorded stack of a call, from the function that made it outwards.
struct call_chain {
  const struct code_address *frames;
  size_t depth;
  enum callee_kind origin;
};

struct stepper {
  struct call_chain chain;
  // Gives the machine as it stands before the call of one of those frames. If it is NULL, no caller is
  // followed but those that a machine holds.
  struct machine (*state_at)(struct code_address call);
  bool follows_throws;
  bool branches_at_moves;  // so that what a conditional move chooses from stays known
  bool needs_known_result; // such a caller is followed only if a constant is returned to it
  // Sees each comparison. May be NULL.
  void (*compared)(void *context, const struct machine *machine, const struct effect *effect);
  void *context;
};

// Executes one instruction, after which `action` may be other than ACTION_NONE. The machine then stands after
// that instruction, with all of it done but the action. `loops` counts the known branches that lead back.
void step(const struct stepper *stepper, struct machine *machine, struct action *action, unsigned *loops);

// As the running function's `ret`.
enum action_kind step_return(const struct stepper *stepper, struct machine *machine);

// Goes to the landing pad for an exception of some type from the call before. False if no frame has one.
bool step_to_any_handler(struct machine *machine);

// The ways in which an ACTION_BRANCH can go. For a condition, it is false in the first and true in the
// second.
unsigned branch_arm_count(const struct machine *machine, const struct action *action);
void take_branch(struct machine *machine, struct action *action, unsigned arm);

bool call_returns(const struct machine *machine, const struct action *call);
