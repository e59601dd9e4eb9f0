// The libraries that the loader would give a program now, found without running any of their code.
#pragma once

#include "cli/analysis/binary/binary.h"
#include "cli/analysis/binary/elf_file.h"

struct dependencies {
  GPtrArray *files;   // struct binary, in the order of loading
  GPtrArray *missing; // the names of those not found
  char *complaint;    // the loader's words, if it could list nothing or misses a symbol version
};

// `also` names further libraries to look for, as in LD_PRELOAD; those may be absent. `library_path` stands in
// for this process's LD_LIBRARY_PATH, unless it is NULL.
struct dependencies list_dependencies(const char *program, const char *also, const char *library_path);
void dependencies_clear(struct dependencies *dependencies);
