#include "cli/analysis/binary/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

Elf *open_elf(const char *path) {
  int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0)
    return NULL;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
  GElf_Ehdr header;
  if (!gelf_getehdr(elf, &header) || elf_cntl(elf, ELF_C_FDREAD))
    g_clear_pointer(&elf, elf_end);
  close(descriptor);
  return elf;
}

const Elf_Data *section_named(Elf *elf, const char *name) {
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
        !g_strcmp0(elf_strptr(elf, names, header.sh_name), name))
      return elf_getdata(section, NULL);
  return NULL;
}

elf_file *elf_file_open(const char *path) {
  Elf *elf = open_elf(path);
  if (!elf)
    return NULL;
  elf_file *file = g_new(elf_file, 1);
  *file = (elf_file){.path = g_strdup(path), .elf = elf};
  gelf_getehdr(elf, &file->header);
  return file;
}

void elf_file_close(elf_file *file) {
  elf_end(file->elf);
  g_free(file->path);
  g_free(file);
}

bool elf_file_is_x86_64(const elf_file *file) {
  return file->header.e_machine == EM_X86_64 && file->header.e_ident[EI_CLASS] == ELFCLASS64;
}

// Steps through the sections of one type, from a zeroed cursor.
struct section_cursor {
  Elf_Scn *section;
  GElf_Shdr header;
  Elf_Data *data;
};

static bool next_section(const elf_file *file, GElf_Word type, struct section_cursor *cursor) {
  while ((cursor->section = elf_nextscn(file->elf, cursor->section)))
    if (gelf_getshdr(cursor->section, &cursor->header) && cursor->header.sh_type == type &&
        (cursor->data = elf_getdata(cursor->section, NULL)))
      return true;
  return false;
}

bool elf_file_is_dynamic(const elf_file *file) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
    if (segment.p_type == PT_INTERP)
      return true;
  // A library names no interpreter, and neither does the loader, which can be run as a program.
  return elf_file_needs(file, "") || elf_file_has_symbol(file, SYMBOLS_EXPORTED, "_r_debug");
}

bool elf_file_has_section(const elf_file *file, const char *name) {
  return section_named(file->elf, name);
}

bool elf_file_needs(const elf_file *file, const char *prefix) {
  for (struct section_cursor at = {0}; next_section(file, SHT_DYNAMIC, &at);) {
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(at.data, i, &entry); i++) {
      const char *name =
          entry.d_tag == DT_NEEDED ? elf_strptr(file->elf, at.header.sh_link, entry.d_un.d_val) : NULL;
      if (name && g_str_has_prefix(name, prefix))
        return true;
    }
  }
  return false;
}

GHashTable *elf_file_symbols(const elf_file *file, enum symbol_kind kind) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  GElf_Word table = kind == SYMBOLS_DEFINED ? SHT_SYMTAB : SHT_DYNSYM;
  for (struct section_cursor at = {0}; next_section(file, table, &at);) {
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(at.data, i, &symbol); i++) {
      char *name = elf_strptr(file->elf, at.header.sh_link, symbol.st_name);
      if (name && (symbol.st_shndx == SHN_UNDEF) == (kind == SYMBOLS_IMPORTED))
        g_hash_table_add(names, name);
    }
  }
  return names;
}

bool elf_file_has_symbol(const elf_file *file, enum symbol_kind kind, const char *name) {
  g_autoptr(GHashTable) names = elf_file_symbols(file, kind);
  return g_hash_table_contains(names, name);
}
