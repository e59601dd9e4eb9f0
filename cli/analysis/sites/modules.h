// The binaries that recorded stacks lead through, each opened once for all processes and reports.
#pragma once

#include "cli/analysis/flow/program.h"
#include "cli/analysis/records/record_file.h"

struct module {
  const char *path, *build_id; // interned
  struct record_module recorded;
  const char *missing;     // why the binary is not at hand
  struct program *program; // NULL if it is not
  GHashTable *positions;   // by return address
};

// One frame of the machine's stack, which stands for several in the source where functions were inlined.
struct address {
  struct module *module; // NULL for generated code
  uint64_t offset;       // a return address
};

struct module *module_of_entry(const struct entry *entry, const char *sysroot);

// NULL if the code at the address is not at hand.
static inline struct program *address_program(struct address address) {
  return address.module ? address.module->program : NULL;
}

// Innermost first, and at least one.
const struct source_position *address_positions(struct address address, size_t *count);
