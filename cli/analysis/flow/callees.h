// The functions whose effect on a result, or on the course of a program, is known by their names.
#pragma once

#include "cli/analysis/binary/code.h"

enum callee {
  CALLEE_UNKNOWN,
  CALLEE_RUNTIME, // of HIP or CUDA, and returns an error code; so do the next two
  CALLEE_READS,   // gives the stored error and clears it
  CALLEE_PEEKS,
  CALLEE_FREES, // host memory, as code that cleans up does between its calls of the runtime
  CALLEE_EXITS, // with the status in its first argument
  CALLEE_ABORTS,
  CALLEE_LEAVES,      // never returns, yet the program may go on
  CALLEE_UNREACHABLE, // where the compiler's or the standard library's own checks lead
};

// `symbol` may be NULL.
enum callee callee_named(const char *symbol);

// The call whose result is followed.
struct origin {
  enum callee callee;
  uint64_t return_address;
  const struct instruction *call; // NULL if unknown
};

// Whether a call through a pointer goes where the origin's went, as in a loop or with a function from dlsym.
bool repeats_origin(struct code *code, const struct origin *origin, const struct instruction *call);
