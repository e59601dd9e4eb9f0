// What a program's file says about preloading into it.
#pragma once

#include "cli/analysis/binary/elf_file.h"

// The file that a command's first word stands for; NULL if there is none. The caller frees it.
char *program_path(const char *name);

// NULL if there is no such program, or it is a script.
elf_file *program_open(const char *name);

// Why the preloaded library will not see the file's calls, and what to do: a sentence without its subject.
// NULL if nothing is in the way.
const char *preload_obstacle(const elf_file *file);

// The part of preload_obstacle that also applies to a library.
const char *static_runtime_obstacle(const elf_file *file);
