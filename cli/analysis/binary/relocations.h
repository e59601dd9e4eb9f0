// The pointers that the loader writes into a binary's data.
#pragma once

#include "cli/analysis/binary/binary.h"

struct pointer {
  uint64_t address;   // where it leads within this binary; 0 if it leads into another
  const char *symbol; // what the loader looks up for it, or NULL
};

struct relocations *relocations_new(const struct binary *binary);

// Whether the loader writes a pointer there of which more is known than that.
bool relocations_has(const struct relocations *relocations, uint64_t place);
// Where nothing is relocated, this is the word in the file.
struct pointer relocations_pointer_at(const struct relocations *relocations, uint64_t place);
