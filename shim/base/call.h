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
  bool is_made_up;                   // the runtime did not fail, so it stored nothing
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

// Runs the real function with the call's arguments as they now stand: through the adapter, or without it.
int call_run(struct call *call);
int call_run_target(struct call *call);
