#include "shim/loader/elf_object.h"

static uint64_t value_of(struct elf_object object, int64_t tag) {
  for (const Elf64_Dyn *entry = object.dynamic; entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

// The loader has added the bias already, except where the section is read-only, as in the vDSO.
static const void *table_of(struct elf_object object, int64_t tag) {
  uintptr_t address = value_of(object, tag);
  return (const void *)(address && address < object.bias ? address + object.bias : address);
}

const char *elf_string(struct elf_object object, uint64_t offset) {
  return (const char *)table_of(object, DT_STRTAB) + offset;
}

static bool defines(const Elf64_Sym *symbol, const char *strings, const char *name) {
  const char *own = strings + symbol->st_name;
  for (; *own && *own == *name; own++)
    name++;
  return *own == *name && symbol->st_shndx != SHN_UNDEF;
}

uint32_t elf_hash(const char *name) {
  uint32_t hash = 5381;
  for (; *name; name++)
    hash = hash * 33 + (unsigned char)*name;
  return hash;
}

static const Elf64_Sym *find_by_gnu_hash(const uint32_t *table, const Elf64_Sym *symbols, const char *strings,
                                         const char *name) {
  uint32_t hash = elf_hash(name);
  uint32_t bucket_count = table[0];
  uint32_t first_hashed = table[1];
  const uint32_t *buckets = table + 4 + 2 * (size_t)table[2];
  const uint32_t *chain = buckets + bucket_count;
  for (uint32_t i = buckets[hash % bucket_count]; i != 0; i++) {
    uint32_t link = chain[i - first_hashed];
    if ((link | 1) == (hash | 1) && defines(&symbols[i], strings, name))
      return &symbols[i];
    if (link & 1)
      break;
  }
  return NULL;
}

const Elf64_Sym *elf_definition(struct elf_object object, const char *name) {
  const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
  const char *strings = table_of(object, DT_STRTAB);
  if (!symbols || !strings)
    return NULL;
  const uint32_t *gnu_hash = table_of(object, DT_GNU_HASH);
  if (gnu_hash)
    return find_by_gnu_hash(gnu_hash, symbols, strings, name);
  const uint32_t *old_hash = table_of(object, DT_HASH);
  for (uint32_t i = 0; old_hash && i < old_hash[1]; i++)
    if (defines(&symbols[i], strings, name))
      return &symbols[i];
  return NULL;
}

void *elf_address(struct elf_object object, const char *name) {
  const Elf64_Sym *symbol = elf_definition(object, name);
  return symbol ? (void *)(object.bias + symbol->st_value) : NULL;
}

void elf_mark_definitions(struct elf_object object, const char *const *names, const uint32_t *hashes,
                          bool *marks, size_t count) {
  const uint32_t *table = table_of(object, DT_GNU_HASH);
  const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
  const char *strings = table_of(object, DT_STRTAB);
  for (size_t i = 0; symbols && strings && i < count; i++) {
    if (!table) {
      marks[i] = true;
      continue;
    }
    uint64_t filter = ((const uint64_t *)(table + 4))[hashes[i] / 64 & (table[2] - 1)];
    if (filter >> hashes[i] % 64 & filter >> (hashes[i] >> table[3]) % 64 & 1)
      marks[i] |= find_by_gnu_hash(table, symbols, strings, names[i]) != NULL;
  }
}

bool elf_needs(struct elf_object object, const char *name, size_t length) {
  const char *strings = table_of(object, DT_STRTAB);
  for (const Elf64_Dyn *entry = object.dynamic; strings && entry->d_tag != DT_NULL; entry++) {
    size_t same = 0;
    while (entry->d_tag == DT_NEEDED && same < length && strings[entry->d_un.d_val + same] == name[same])
      same++;
    if (same == length)
      return true;
  }
  return false;
}

static void visit_relocations(struct elf_object object, const Elf64_Rela *relocations, size_t first,
                              size_t bytes, elf_import_visitor *visit, void *context) {
  const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
  const char *strings = table_of(object, DT_STRTAB);
  for (size_t i = first; relocations && symbols && i < bytes / sizeof *relocations; i++) {
    uint32_t type = ELF64_R_TYPE(relocations[i].r_info);
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
    if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) && symbol->st_shndx == SHN_UNDEF)
      visit(strings + symbol->st_name, (void **)(object.bias + relocations[i].r_offset), context);
  }
}

void elf_visit_imports(struct elf_object object, elf_import_visitor *visit, void *context) {
  visit_relocations(object, table_of(object, DT_JMPREL), 0, value_of(object, DT_PLTRELSZ), visit, context);
  // The relative relocations come first, name no symbol, and can be hundreds of thousands.
  visit_relocations(object, table_of(object, DT_RELA), value_of(object, DT_RELACOUNT),
                    value_of(object, DT_RELASZ), visit, context);
}
