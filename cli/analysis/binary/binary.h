// What lies at the addresses of an ELF file: bytes, functions and symbols.
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

struct binary {
  Elf *elf;
  Elf *debug; // its separate debug file, or NULL
  GArray *symbol_index;
};

// Takes over both files.
struct binary *binary_new(Elf *elf, Elf *debug);
void binary_free(struct binary *binary);

// What is loaded from `address` to the end of its segment. NULL, and a size of 0, if nothing is.
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t *size);
// False unless all those bytes are in the file.
bool binary_read(const struct binary *binary, uint64_t address, void *value, size_t size);
// Whether neither the loader nor the program can change what lies there.
bool binary_is_constant(const struct binary *binary, uint64_t address);
// NULL if there is no such section.
const Elf_Data *binary_section(const struct binary *binary, const char *name);

struct extent {
  uint64_t start, end;
};

static inline bool extent_holds(struct extent extent, uint64_t address) {
  return extent.start <= address && address < extent.end;
}

// The function around an address, from the unwind tables, which stripping leaves. Empty if unknown.
struct extent binary_function_at(const struct binary *binary, uint64_t address);
// The symbol of the function around an address, or NULL.
const char *binary_symbol_at(const struct binary *binary, uint64_t address);

// Visits each function of the symbol tables, some more than once.
typedef void symbol_visitor(void *context, const char *name, struct extent code);
void binary_visit_symbols(const struct binary *binary, symbol_visitor *visit, void *context);
