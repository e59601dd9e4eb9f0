// The former names of binary.h, until their last user has moved.
#pragma once

#include "cli/analysis/binary/binary.h"

typedef struct binary elf_file;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(elf_file, binary_close)

#define elf_file_open binary_open
#define elf_file_close binary_close
#define elf_file_is_x86_64 binary_is_x86_64
#define elf_file_is_dynamic binary_is_dynamic
#define elf_file_has_section(file, name) (binary_section(file, name) != NULL)
#define elf_file_needs binary_needs
#define elf_file_symbols binary_symbols
#define elf_file_has_symbol binary_has_symbol
#define section_named(file, name)                                           \
  binary_section(_Generic(file, Elf *                                       \
                          : &(struct binary){.elf = (Elf *)(file)}, default \
                          : (struct binary *)(file)),                       \
                 name)
