// Names the function, file and line of an address, from DWARF or else the symbol tables.
#pragma once

#include "cli/analysis/binary/binary.h"

// The texts are interned, and NULL if unknown.
struct source_position {
  const char *function;
  const char *file;
  int line;
  const char *return_type; // of the function, without typedefs
  const void *scope;       // equal within one function, or one inlined copy of it
};

struct symbols *symbols_new(const struct binary *binary);

// At least one struct source_position: the inlined functions, innermost first, then the one that holds them.
GArray *symbols_look_up(struct symbols *symbols, uint64_t address);

struct variable {
  int64_t offset; // from the top of its function's frame
  uint64_t size;  // 0 if unknown
};

// The struct variable on the stack of the function around an address. NULL without debug information.
const GArray *symbols_variables(struct symbols *symbols, uint64_t address);
