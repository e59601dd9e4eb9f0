// One call of a wrapped function, on its way through the C code.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "shim/base/functions.h"
#include "shim/base/layout.h"

struct call {
  uint64_t registers[6];
  double floats[2];
  uint64_t *stack; // the arguments in memory; the return address is just below them
  int function;
  int saved_errno; // as the program left it, and then as the real function did
  void *target;
  int (*adapter)(struct call *call); // if set, it runs the target
  uint64_t bytes;                    // what an allocation asks for
  unsigned cause;                    // FAILURE_INJECTED or FAILURE_LIMITED, if hiperr made it fail
  uint32_t change;                   // the RECORD_CHANGE that applies to its failure
  unsigned failure_flags;            // further flags of its failure
  uint32_t capture_site;             // what began the capture that its failure concerns
  uint32_t failure;                  // its RECORD_FAILURE, once that is counted
  bool is_made_up;                   // the runtime did not fail, so it stored nothing
  bool is_captured;                  // an allocation or a free that only adds a node to a graph
  bool is_kept_legacy;               // a read that is known to come from a module of HIPERR_LEGACY_FOR
};

_Static_assert(offsetof(struct call, floats) == CALL_FLOATS && offsetof(struct call, stack) == CALL_STACK &&
                   sizeof(struct call) <= CALL_SIZE && CALL_SIZE % 16 == 8,
               "layout.h is out of step");

// What is left of a call once it has returned.
struct caller {
  int function;
  uintptr_t return_address; // 0 if there is no such call
};

static inline unsigned call_role(const struct call *call) {
  return function_role(call->function);
}

static inline uintptr_t call_return_address(const struct call *call) {
  return call->stack[-1];
}

static inline struct caller call_caller(const struct call *call) {
  return (struct caller){call->function, call_return_address(call)};
}

static inline void *call_pointer(const struct call *call, int argument) {
  return (void *)call->registers[argument];
}

// The nth word of the arguments, be it in a register or on the stack.
static inline uint64_t call_word(const struct call *call, unsigned index) {
  enum { REGISTER_WORDS = 6 };
  return index < REGISTER_WORDS ? call->registers[index] : call->stack[index - REGISTER_WORDS];
}

enum { NULL_STREAM = 0, LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };

// The stream that a handle stands for in this call: NULL_STREAM, PER_THREAD_STREAM, or the handle.
uint64_t call_stream(const struct call *call, uint64_t handle);

// In call.S.
int call_with_arguments(const struct call *call, void *target, size_t stack_words);

// Runs the real function with the call's arguments as they now stand: through the adapter, or without it.
int call_run(struct call *call);
int call_run_target(struct call *call);
