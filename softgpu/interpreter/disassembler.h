// Turns an instruction's bytes into assembly text, with the comgr library that HIP uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { INSTRUCTION_TEXT_SIZE = 200 };

// Loads comgr at the first call. NULL if that worked, and otherwise the reason.
const char *disassembler_open(void);

// The instruction's size, or 0 if the bytes are none. One thread at a time may call this.
size_t disassemble(const char *bytes, size_t available, char text[INSTRUCTION_TEXT_SIZE]);
