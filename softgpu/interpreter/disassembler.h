// Turns an instruction's bytes into assembly text, with the comgr library that HIP uses.
#pragma once

#include "interpreter.h"

enum { INSTRUCTION_TEXT_SIZE = 200 };

// One thread at a time may call these.

// Loads comgr at the first call. NULL if it can disassemble the target's code, and otherwise the reason.
const char *disassembler_open(const struct target *target);

// The instruction's size, or 0 if the bytes are none.
size_t disassemble(const struct target *target, const void *bytes, size_t available,
                   char text[INSTRUCTION_TEXT_SIZE]);
