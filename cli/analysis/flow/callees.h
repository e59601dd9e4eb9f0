// What a call leads to, and the functions whose effect is known.
#pragma once

#include "cli/analysis/flow/program.h"

enum callee_kind {
  CALLEE_UNKNOWN,
  CALLEE_STANDARD, // of the C or C++ library: it reads only what it is given, and keeps no pointer to that
  CALLEE_RUNTIME,  // of HIP or CUDA, and returns an error code; so do the next two
  CALLEE_READS,    // gives the stored error and clears it
  CALLEE_PEEKS,
  CALLEE_FREES, // host memory, as code that cleans up does between its calls of the runtime
  CALLEE_COPIES,
  CALLEE_FILLS,
  CALLEE_EXITS, // with the status in its first argument
  CALLEE_ABORTS,
  CALLEE_LEAVES,       // never returns, yet the program may go on
  CALLEE_CHECK_FAILS,  // where the checks of the compiler, a sanitizer or the standard library lead
  CALLEE_DOES_NOTHING, // that the program can notice, as what a sanitizer or a profiler adds
  CALLEE_COUNTS,       // the same, and preserves all registers
  CALLEE_NEW_EXCEPTION,
  CALLEE_THROWS,
  CALLEE_RETHROWS,
  CALLEE_RESUMES, // unwinding, after a landing pad has run destructors
  CALLEE_BEGINS_CATCH,
  CALLEE_ENDS_CATCH,
};

struct callee {
  enum callee_kind kind;
  const char *symbol;    // NULL if unknown
  uint64_t address;      // 0 unless it lies in the same binary
  int arguments;         // how many it has, or up to its format; 0 if unknown
  bool has_format;       // as printf
  bool prints_to_buffer; // at its first argument, which it does not read
};

struct callee callee_named(const char *symbol, uint64_t address);
// For a call or a jump, as far as the instruction alone tells.
const struct callee *callee_of(struct program *program, const struct instruction *instruction);

// Whether it may keep a pointer that it is given, or use one that was kept.
bool callee_shares_memory(const struct callee *callee);
// False for a function of the runtime but a launch or a copy: what the others are given is for their output.
bool callee_may_read_objects(const struct callee *callee);
bool callee_may_return(struct program *program, const struct callee *callee);

// Whether the code at an address goes straight to a CALLEE_CHECK_FAILS.
bool is_failed_check(struct program *program, uint64_t address);
