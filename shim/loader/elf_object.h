// The dynamic symbols of a loaded object, read from its memory. Calls nothing, not even libc.
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct elf_object {
  uintptr_t bias;
  const Elf64_Dyn *dynamic; // NULL if the object has no such section
};

// The text at an offset into its dynamic strings.
const char *elf_string(struct elf_object object, uint64_t offset);

const Elf64_Sym *elf_definition(struct elf_object object, const char *name);

// The address of what the object defines under the name, or NULL.
void *elf_address(struct elf_object object, const char *name);

// Sets the mark of each name that the object may define. `hashes` holds their elf_hash, so that most objects
// are ruled out at a glance.
uint32_t elf_hash(const char *name);
void elf_mark_definitions(struct elf_object object, const char *const *names, const uint32_t *hashes,
                          bool *marks, size_t count);

// Whether it is linked with a library whose name starts with the first `length` bytes of `name`.
bool elf_needs(struct elf_object object, const char *name, size_t length);

// Visits each function that the object imports, with the pointer through which it calls that function.
typedef void elf_import_visitor(const char *name, void **binding, void *context);
void elf_visit_imports(struct elf_object object, elf_import_visitor *visit, void *context);
