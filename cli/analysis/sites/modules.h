// The binaries that recorded stacks lead through, each opened once for all processes.
#pragma once

#include "cli/analysis/binary/symbols.h"
#include "cli/analysis/flow/flow.h"
#include "cli/analysis/records/record_file.h"

struct module {
  const char *path, *build_id; // interned
  struct record_module recorded;
  const char *missing; // why the binary is not at hand, in which case all that follows is NULL
  struct binary *binary;
  struct code *code;
  struct flow *flow;
  struct symbols *symbols;
  GHashTable *positions; // by return address
};

// One frame of the machine's stack, which stands for several in the source where functions were inlined.
struct address {
  struct module *module; // NULL for generated code
  uint64_t offset;       // a return address
};

// What is wrong with a binary goes to the text set `notes`.
struct module_table *module_table_new(const char *sysroot, GHashTable *notes);
void module_table_free(struct module_table *table);
struct module *module_table_find(struct module_table *table, const struct entry *entry);

static inline bool address_is_at_hand(struct address address) {
  return address.module && !address.module->missing;
}

// Innermost first, and at least one.
const struct source_position *address_positions(struct address address, size_t *count);
