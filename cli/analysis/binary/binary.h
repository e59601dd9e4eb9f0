// An ELF file: what it holds, and what lies at its addresses. It is read, and never loaded.
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

struct binary {
  char *path;
  Elf *elf;
  GElf_Ehdr header;
  struct binary *debug;            // its separate debug file, or NULL; closed with it
  struct Dwarf_CFI_s *call_frames; // NULL if it has no unwind tables
  GArray *segments;                // GElf_Phdr
  GArray *symbol_index;            // filled on first use
};

// NULL if the file cannot be read or is not ELF. Keeps no descriptor, as a test suite can have more programs
// than a process may have open files.
struct binary *binary_open(const char *path);
void binary_close(struct binary *binary);

// For g_autoptr.
typedef struct binary scoped_binary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scoped_binary, binary_close)

struct extent {
  uint64_t start, end;
};

static inline bool extent_holds(struct extent extent, uint64_t address) {
  return extent.start <= address && address < extent.end;
}

bool binary_is_x86_64(const struct binary *binary);
bool binary_is_dynamic(const struct binary *binary);
// Whether it is a program that is not position-independent, in which plain numbers can be addresses.
bool binary_is_at_fixed_address(const struct binary *binary);
// Whether it names a needed library whose name starts with `prefix`.
bool binary_needs(const struct binary *binary, const char *prefix);
// NULL if it is no library, or has none.
const char *binary_soname(const struct binary *binary);

// NULL if the file holds no bytes for such a section.
const Elf_Data *binary_section(const struct binary *binary, const char *name);
// The addresses that a section is loaded at. Empty if there is none, or if it claims bytes that the file
// lacks.
struct extent binary_section_extent(const struct binary *binary, const char *name);
// Whether the text occurs among the constants or the symbols.
bool binary_holds_text(const struct binary *binary, const char *text);

// What is loaded from `address` to the end of its segment. NULL, and a size of 0, if nothing is.
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t *size);
// False unless all those bytes are in the file.
bool binary_read(const struct binary *binary, uint64_t address, void *value, size_t size);
// The string at an address; NULL if none ends within 64 KiB.
const char *binary_text_at(const struct binary *binary, uint64_t address);
// Whether neither the loader nor the program can change what lies there.
bool binary_is_constant(const struct binary *binary, uint64_t address);
// The first segment of a type; all zero if there is none.
GElf_Phdr binary_segment(const struct binary *binary, GElf_Word type);

enum symbol_kind { SYMBOLS_IMPORTED, SYMBOLS_EXPORTED, SYMBOLS_DEFINED };

// A set of names, which live as long as the file. SYMBOLS_DEFINED is empty for a stripped file.
GHashTable *binary_symbols(const struct binary *binary, enum symbol_kind kind);
bool binary_has_symbol(const struct binary *binary, enum symbol_kind kind, const char *name);

// Visits each function of the symbol tables, some more than once.
typedef void symbol_visitor(void *context, const char *name, struct extent code);
void binary_visit_symbols(const struct binary *binary, symbol_visitor *visit, void *context);
// The symbol of the function or variable around an address, or NULL.
const char *binary_symbol_at(const struct binary *binary, uint64_t address);
