// What a program does after a call that has failed, beyond using the result or not.
#pragma once

#include "cli/analysis/flow/step.h"

enum ending {
  ENDING_GOES_ON, // on some path
  ENDING_STOPS,   // every path ends in abort or a failing exit status
  ENDING_THROWS,  // every path that does not stop throws, or leaves in another such way
};
enum ending flow_ending(struct call_chain chain, int result);

// What follows while the program only frees memory and makes unchecked calls of the runtime.
struct clean_up {
  bool drains;         // some path clears the stored error
  size_t frames_left;  // how many of the recorded functions some path returns from
  GArray *other_calls; // struct code_address: the return addresses of the calls that end such a path
};
struct clean_up flow_clean_up(struct call_chain chain, int result);

// Whether the program compares with a constant a variable that it has set, and that the call was to write.
bool flow_tests_outputs(struct call_chain chain, int result);

enum event_kind {
  EVENT_USE,       // the very code that the call returned is tested or passed on
  EVENT_MATCH,     // and it is found to equal a constant
  EVENT_NEXT_CALL, // the runtime is called again
};

struct event {
  enum event_kind kind;
  uint64_t after; // the address after the instruction, which for a call is its return address
};

// What one function does with the result of a call that it makes.
struct summary {
  bool always_returns;                 // but for the paths that stop the program, and there is one that does
  bool returns_error, returns_failure; // on all those paths: the result itself; a constant other than 0
  bool uses;
  GArray *events;
};
// Kept for ever.
const struct summary *flow_summary(struct code_address call, enum callee_kind origin, int result);

// Whether an argument of the call that returns to this address is a constant, and which. The first has index
// 0.
bool flow_constant_argument(struct code *code, uint64_t return_address, int index, uint32_t *value);
