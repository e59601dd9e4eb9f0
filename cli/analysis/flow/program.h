// One binary as the walks see it: where it is taken to be loaded, its constants, and what its calls lead to.
#pragma once

#include "cli/analysis/binary/code.h"
#include "cli/analysis/binary/symbols.h"
#include "cli/analysis/flow/value.h"

struct program {
  struct code *code;
  struct symbols *symbols;
  uint64_t base; // made up, so that no two binaries share an address
  bool is_c_library;
  struct extent counters[3]; // the sections of LLVM's coverage
  GHashTable *callees;       // by the address of a call or a jump
  GHashTable *returning;     // by a function's address, whether it can return
  GHashTable *landing_pads;  // by a function's address
  GHashTable *call_states;   // see call_state.h
  GHashTable *summaries;     // see flow.h
};

// An address in a binary's code. In a stack, it is a return address.
struct code_address {
  struct program *program;
  uint64_t address;
};

// Made on first use, and kept for ever.
struct program *program_of_code(struct code *code);

// Whether a value is an address within this binary, and which one in the file.
bool program_holds(const struct program *program, const struct value *value, uint64_t *address);
// False unless the bytes at an address of the file stay as the loader leaves them.
bool program_constant(struct program *program, uint64_t address, unsigned size, struct value *value);
// What the loader leaves in the pointer at an address of the file.
struct value program_pointer(struct program *program, uint64_t address);
bool program_is_counter(const struct program *program, uint64_t address);

const struct landing_pad *program_landing_pad(struct program *program, uint64_t return_address);
