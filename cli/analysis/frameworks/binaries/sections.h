// Looking through a binary's sections for what its tests have left there.
#pragma once

#include "cli/analysis/binary/binary.h"

// The addresses that a section is loaded at. Empty if there is none, or if it claims bytes that the file
// lacks.
struct extent section_extent(const struct binary *binary, const char *name);

// Whether it is a program that is not position-independent, in which plain numbers can be addresses.
bool is_at_fixed_address(const struct binary *binary);

// Whether the text occurs among the constants or the symbols.
bool holds_text(const struct binary *binary, const char *text);

// The string at an address; NULL if none ends within 64 KiB.
const char *text_at(const struct binary *binary, uint64_t address);
