// Turns an instruction's bytes into its name and operands, the same under every release of comgr and in the
// same words on every target.
#pragma once

#include "disassembler.h"
#include "instruction.h"

struct decoded {
  char text[INSTRUCTION_TEXT_SIZE]; // the parts point into it
  size_t size;
  unsigned count; // 0 if the bytes cannot be decoded, and 2 for a dual instruction
  struct instruction parts[2];
};

// One thread at a time may call this.
void decode(const struct target *target, const char *bytes, size_t available, struct decoded *decoded);
