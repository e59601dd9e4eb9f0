// What a call leads to, and the functions whose effect is known.
#pragma once

#include "cli/analysis/flow/program.h"

enum callee_kind {
  CALLEE_UNKNOWN,
  CALLEE_RUNTIME, // of HIP or CUDA, and returns an error code; so do the next two
  CALLEE_READS,   // gives the stored error and clears it
  CALLEE_PEEKS,
  CALLEE_FREES, // host memory, as code that cleans up does between its calls of the runtime
  CALLEE_COPIES,
  CALLEE_FILLS,
  CALLEE_EXITS, // with the status in its first argument
  CALLEE_ABORTS,
  CALLEE_LEAVES,      // never returns, yet the program may go on
  CALLEE_CHECK_FAILS, // where the checks of the compiler, a sanitizer or the standard library lead
  CALLEE_INSTRUMENTS, // added by a sanitizer, a profiler or coverage
  CALLEE_COUNTS,      // the same, and preserves all registers
  CALLEE_NEW_EXCEPTION,
  CALLEE_THROWS,
  CALLEE_RETHROWS,
  CALLEE_RESUMES, // unwinding, after a landing pad has run destructors
  CALLEE_BEGINS_CATCH,
  CALLEE_ENDS_CATCH,
};

struct callee {
  enum callee_kind kind;
  const char *symbol; // NULL if unknown
  uint64_t address;   // 0 unless it lies in the same binary
  int format;         // for printf and its like, the number of the argument that is the format; else 0
};

struct callee callee_named(const char *symbol, uint64_t address);
// For a call or a jump, as far as the instruction alone tells.
const struct callee *callee_of(struct program *program, const struct instruction *instruction);

bool callee_may_return(struct program *program, const struct callee *callee);

// Whether the code at an address goes straight to a CALLEE_CHECK_FAILS.
bool is_failed_check(struct program *program, uint64_t address);
