// What a program's file says of its runtime, and about preloading into it.
#pragma once

#include "cli/analysis/binary/binary.h"

// The file that a command's first word stands for; NULL if there is none. The caller frees it.
char *program_path(const char *name);

// NULL if there is no such program, or it is a script.
struct binary *program_open(const char *name);

// The program that a script's first line names; NULL if the file is no script. The caller frees it.
char *script_interpreter(const char *path);

// As bits, for sets of them.
enum platform { PLATFORM_HIP = 1, PLATFORM_CUDA = 2 };

// The platform whose runtime has this file name, or 0.
unsigned platform_of_name(const char *name);
// The platform whose runtime the file is, by what it exports, or 0.
unsigned platform_of_runtime(const struct binary *file);
// The platforms whose runtimes the file itself needs.
unsigned linked_platforms(const struct binary *file);
// The platform whose runtime is linked into the file, or 0.
unsigned static_platform(const struct binary *file);
// Whether the name of a runtime stands anywhere in the bytes.
bool names_runtime(const char *bytes, size_t size);

// Why the preloaded library will not see the file's calls, and what to do: a sentence without its subject.
// NULL if nothing is in the way.
const char *preload_obstacle(const struct binary *file);

// The part of preload_obstacle that also applies to a library.
const char *static_runtime_obstacle(const struct binary *file);
