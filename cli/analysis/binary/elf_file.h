// Opens a program or a library, and tells what it holds without loading it.
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

// NULL if the file cannot be read or is not ELF. Keeps no descriptor, as a test suite can have more programs
// than a process may have open files.
Elf *open_elf(const char *path);
// NULL if the file holds no bytes for such a section.
const Elf_Data *section_named(Elf *elf, const char *name);

typedef struct {
  char *path;
  Elf *elf;
  GElf_Ehdr header;
} elf_file;

// NULL as for open_elf.
elf_file *elf_file_open(const char *path);
void elf_file_close(elf_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(elf_file, elf_file_close)

bool elf_file_is_x86_64(const elf_file *file);
bool elf_file_is_dynamic(const elf_file *file);
bool elf_file_has_section(const elf_file *file, const char *name);

// Whether it names a needed library whose name starts with `prefix`.
bool elf_file_needs(const elf_file *file, const char *prefix);

enum symbol_kind { SYMBOLS_IMPORTED, SYMBOLS_EXPORTED, SYMBOLS_DEFINED };

// A set of names, which live as long as the file. SYMBOLS_DEFINED is empty for a stripped file.
GHashTable *elf_file_symbols(const elf_file *file, enum symbol_kind kind);
bool elf_file_has_symbol(const elf_file *file, enum symbol_kind kind, const char *name);
