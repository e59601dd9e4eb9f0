// Asks the dynamic loader what a program would load, without running any of its code.
#pragma once

#include "cli/analysis/binary/binary.h"

struct loader_listing {
  GPtrArray *files;      // struct binary, in the order of loading
  GPtrArray *missing;    // the names of those not found, interned
  const char *complaint; // the loader's words if it would stop for another reason, interned; else NULL
};

// `variables` are those that the program would get. With `binds_symbols` the loader also resolves the symbols
// that it needs at the start, which takes longer.
struct loader_listing loader_list(const char *program, char **variables, bool binds_symbols);
void loader_listing_clear(struct loader_listing *listing);

// The real path of the library that the loader finds by that name, interned; NULL if it finds none.
const char *loader_find(const char *name);

// Why the loader could not start the file, interned; NULL if it could.
const char *loader_obstacle(const struct binary *file, char **variables);
