// A binary's machine code: its instructions, and the functions that they call.
#pragma once

#include "cli/analysis/binary/instruction.h"
#include "cli/analysis/binary/relocations.h"
#include "cli/analysis/binary/unwind_tables.h"

enum { MAX_FUNCTION_BYTES = 256 << 10 }; // of a larger one, only single paths are read

struct code *code_new(const struct binary *binary);

const struct binary *code_binary(const struct code *code);
// Made on first use.
const struct relocations *code_relocations(struct code *code);

// False if no instruction starts there.
bool code_decode(struct code *code, uint64_t address, struct instruction *instruction);
// The same, but kept for the next time. NULL if there is none.
const struct instruction *code_at(struct code *code, uint64_t address);

// The call that returns to an address; NULL if its function cannot be read up to there.
const struct instruction *code_call_before(struct code *code, uint64_t return_address);

// The fixed address of the pointer through which a call or a jump goes, such as an entry of the GOT; else 0.
uint64_t code_pointer_of(struct code *code, const struct instruction *branch);
// Where a call or a jump leads, through the PLT if need be. All zero if only the running program knows.
struct pointer code_destination(struct code *code, const struct instruction *branch);
