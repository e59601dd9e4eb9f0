#include "cli/analysis/binary/binary.h"

#include "cli/analysis/binary/range_index.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MAX_TEXT = 64 << 10 };

struct binary *binary_open(const char *path) {
  int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0)
    return NULL;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
  GElf_Ehdr header;
  bool is_elf = gelf_getehdr(elf, &header) && !elf_cntl(elf, ELF_C_FDREAD);
  close(descriptor);
  if (!is_elf) {
    elf_end(elf);
    return NULL;
  }
  struct binary *binary = g_new(struct binary, 1);
  *binary = (struct binary){g_strdup(path),
                            elf,
                            header,
                            .call_frames = dwarf_getcfi_elf(elf),
                            .segments = g_array_new(false, false, sizeof(GElf_Phdr)),
                            .symbol_index = range_index_new()};
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
    g_array_append_val(binary->segments, segment);
  return binary;
}

void binary_close(struct binary *binary) {
  for (struct binary *debug; binary; binary = debug) {
    debug = binary->debug;
    g_array_unref(binary->symbol_index);
    g_array_unref(binary->segments);
    dwarf_cfi_end(binary->call_frames);
    elf_end(binary->elf);
    g_free(binary->path);
    g_free(binary);
  }
}

bool binary_is_x86_64(const struct binary *binary) {
  return binary->header.e_machine == EM_X86_64 && binary->header.e_ident[EI_CLASS] == ELFCLASS64;
}

// A library names no interpreter, and neither does the loader, which can be run as a program.
bool binary_is_dynamic(const struct binary *binary) {
  return binary_segment(binary, PT_INTERP).p_type || binary_needs(binary, "") ||
         binary_has_symbol(binary, SYMBOLS_EXPORTED, "_r_debug");
}

bool binary_is_at_fixed_address(const struct binary *binary) {
  return binary->header.e_type == ET_EXEC;
}

// Steps through the sections, from a zeroed cursor.
struct section_cursor {
  Elf_Scn *section;
  GElf_Shdr header;
};

static bool next_section(const struct binary *binary, struct section_cursor *cursor) {
  while ((cursor->section = elf_nextscn(binary->elf, cursor->section)))
    if (gelf_getshdr(cursor->section, &cursor->header))
      return true;
  return false;
}

static bool find_section(const struct binary *binary, const char *name, struct section_cursor *cursor) {
  size_t names = 0;
  elf_getshdrstrndx(binary->elf, &names);
  while (next_section(binary, cursor))
    if (!g_strcmp0(elf_strptr(binary->elf, names, cursor->header.sh_name), name))
      return true;
  return false;
}

static const char *dynamic_text(const struct binary *binary, GElf_Sxword tag, const char *prefix) {
  for (struct section_cursor at = {0}; next_section(binary, &at);) {
    Elf_Data *entries = at.header.sh_type == SHT_DYNAMIC ? elf_getdata(at.section, NULL) : NULL;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
      const char *text =
          entry.d_tag == tag ? elf_strptr(binary->elf, at.header.sh_link, entry.d_un.d_val) : NULL;
      if (text && g_str_has_prefix(text, prefix))
        return text;
    }
  }
  return NULL;
}

bool binary_needs(const struct binary *binary, const char *prefix) {
  return dynamic_text(binary, DT_NEEDED, prefix);
}

const char *binary_soname(const struct binary *binary) {
  return dynamic_text(binary, DT_SONAME, "");
}

const Elf_Data *binary_section(const struct binary *binary, const char *name) {
  struct section_cursor at = {0};
  return find_section(binary, name, &at) && at.header.sh_type != SHT_NOBITS ? elf_getdata(at.section, NULL)
                                                                            : NULL;
}

struct extent binary_section_extent(const struct binary *binary, const char *name) {
  struct section_cursor at = {0};
  if (!find_section(binary, name, &at))
    return (struct extent){0};
  size_t in_file = 0;
  binary_bytes(binary, at.header.sh_addr, &in_file);
  bool is_whole = at.header.sh_size <= in_file || g_str_equal(name, ".bss");
  return is_whole ? (struct extent){at.header.sh_addr, at.header.sh_addr + at.header.sh_size}
                  : (struct extent){0};
}

static bool section_holds(const struct binary *binary, const char *name, const char *text) {
  const Elf_Data *section = binary ? binary_section(binary, name) : NULL;
  return section && section->d_buf && memmem(section->d_buf, section->d_size, text, strlen(text));
}

bool binary_holds_text(const struct binary *binary, const char *text) {
  return section_holds(binary, ".dynstr", text) || section_holds(binary, ".rodata", text) ||
         section_holds(binary, ".strtab", text) || section_holds(binary->debug, ".strtab", text);
}

GElf_Phdr binary_segment(const struct binary *binary, GElf_Word type) {
  for (guint i = 0; i < binary->segments->len; i++)
    if (g_array_index(binary->segments, GElf_Phdr, i).p_type == type)
      return g_array_index(binary->segments, GElf_Phdr, i);
  return (GElf_Phdr){0};
}

static const GElf_Phdr *segment_at(const struct binary *binary, uint64_t address) {
  for (guint i = 0; i < binary->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(binary->segments, GElf_Phdr, i);
    if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
      return segment;
  }
  return NULL;
}

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t *size) {
  size_t file_size = 0;
  const char *file = elf_rawfile(binary->elf, &file_size);
  const GElf_Phdr *segment = segment_at(binary, address);
  *size = 0;
  if (!file || !segment || segment->p_offset > file_size || segment->p_filesz > file_size - segment->p_offset)
    return NULL;
  uint64_t within = address - segment->p_vaddr;
  *size = segment->p_filesz - within;
  return (const uint8_t *)file + segment->p_offset + within;
}

bool binary_read(const struct binary *binary, uint64_t address, void *value, size_t size) {
  size_t available = 0;
  const uint8_t *bytes = binary_bytes(binary, address, &available);
  if (!bytes || available < size)
    return false;
  memcpy(value, bytes, size);
  return true;
}

const char *binary_text_at(const struct binary *binary, uint64_t address) {
  size_t size = 0;
  const char *text = (const char *)binary_bytes(binary, address, &size);
  return text && memchr(text, '\0', MIN(size, MAX_TEXT)) ? text : NULL;
}

bool binary_is_constant(const struct binary *binary, uint64_t address) {
  const GElf_Phdr *segment = segment_at(binary, address);
  return segment && !(segment->p_flags & PF_W);
}

// Steps through the named symbols of all tables, from a zeroed cursor.
struct symbol_cursor {
  struct section_cursor table;
  Elf_Data *entries;
  int next;
  GElf_Sym symbol;
  char *name;
};

static bool next_symbol(const struct binary *binary, struct symbol_cursor *at) {
  do {
    while (gelf_getsym(at->entries, at->next++, &at->symbol))
      if ((at->name = elf_strptr(binary->elf, at->table.header.sh_link, at->symbol.st_name)))
        return true;
    if (!next_section(binary, &at->table))
      return false;
    bool is_table = at->table.header.sh_type == SHT_SYMTAB || at->table.header.sh_type == SHT_DYNSYM;
    at->entries = is_table ? elf_getdata(at->table.section, NULL) : NULL;
    at->next = 1;
  } while (true);
}

GHashTable *binary_symbols(const struct binary *binary, enum symbol_kind kind) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  for (struct symbol_cursor at = {0}; next_symbol(binary, &at);)
    if ((at.table.header.sh_type == SHT_SYMTAB) != (kind == SYMBOLS_DEFINED))
      at.entries = NULL;
    else if ((at.symbol.st_shndx == SHN_UNDEF) == (kind == SYMBOLS_IMPORTED))
      g_hash_table_add(names, at.name);
  return names;
}

bool binary_has_symbol(const struct binary *binary, enum symbol_kind kind, const char *name) {
  g_autoptr(GHashTable) names = binary_symbols(binary, kind);
  return g_hash_table_contains(names, name);
}

static void visit_symbols(const struct binary *binary, int type, symbol_visitor *visit, void *context) {
  for (; binary; binary = binary->debug)
    for (struct symbol_cursor at = {0}; next_symbol(binary, &at);)
      if (GELF_ST_TYPE(at.symbol.st_info) == type && at.symbol.st_shndx != SHN_UNDEF)
        visit(context, at.name, (struct extent){at.symbol.st_value, at.symbol.st_value + at.symbol.st_size});
}

void binary_visit_symbols(const struct binary *binary, symbol_visitor *visit, void *context) {
  visit_symbols(binary, STT_FUNC, visit, context);
}

static void index_symbol(void *index, const char *name, struct extent extent) {
  range_index_add(index, extent.start, extent.end, name);
}

const char *binary_symbol_at(const struct binary *binary, uint64_t address) {
  if (!binary->symbol_index->len) {
    visit_symbols(binary, STT_OBJECT, index_symbol, binary->symbol_index);
    visit_symbols(binary, STT_FUNC, index_symbol, binary->symbol_index);
    range_index_finish(binary->symbol_index);
  }
  return range_index_find(binary->symbol_index, address);
}
