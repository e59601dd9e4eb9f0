#include "cli/analysis/binary/binary.h"

#include "cli/analysis/binary/elf_file.h"
#include "cli/analysis/binary/range_index.h"

#include <dwarf.h>
#include <string.h>

static void index_symbol(void *index, const char *name, struct extent code) {
  range_index_add(index, code.start, code.end, name);
}

struct binary *binary_new(Elf *elf, Elf *debug) {
  struct binary *binary = g_new(struct binary, 1);
  *binary = (struct binary){elf, debug, range_index_new()};
  binary_visit_symbols(binary, index_symbol, binary->symbol_index);
  range_index_finish(binary->symbol_index);
  return binary;
}

void binary_free(struct binary *binary) {
  g_array_unref(binary->symbol_index);
  elf_end(binary->debug);
  elf_end(binary->elf);
  g_free(binary);
}

static bool find_segment(const struct binary *binary, uint64_t address, GElf_Phdr *segment) {
  for (int i = 0; gelf_getphdr(binary->elf, i, segment); i++)
    if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
      return true;
  return false;
}

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t *size) {
  size_t file_size = 0;
  const char *file = elf_rawfile(binary->elf, &file_size);
  GElf_Phdr segment;
  *size = 0;
  if (!file || !find_segment(binary, address, &segment) || segment.p_offset > file_size ||
      segment.p_filesz > file_size - segment.p_offset)
    return NULL;
  uint64_t within = address - segment.p_vaddr;
  *size = segment.p_filesz - within;
  return (const uint8_t *)file + segment.p_offset + within;
}

bool binary_is_constant(const struct binary *binary, uint64_t address) {
  GElf_Phdr segment;
  return find_segment(binary, address, &segment) && !(segment.p_flags & PF_W);
}

const Elf_Data *binary_section(const struct binary *binary, const char *name) {
  return section_named(binary->elf, name);
}

bool binary_read(const struct binary *binary, uint64_t address, void *value, size_t size) {
  size_t available = 0;
  const uint8_t *bytes = binary_bytes(binary, address, &available);
  if (!bytes || available < size)
    return false;
  memcpy(value, bytes, size);
  return true;
}

static uint64_t unwind_table_address(const struct binary *binary) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
    if (segment.p_type == PT_GNU_EH_FRAME)
      return segment.p_vaddr;
  return 0;
}

// Searches .eh_frame_hdr, in the one encoding that linkers write. libdw does not tell a function's extent.
struct extent binary_function_at(const struct binary *binary, uint64_t address) {
  static const uint8_t format[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                   DW_EH_PE_datarel | DW_EH_PE_sdata4};
  struct {
    uint8_t format[sizeof format];
    int32_t frames;
    uint32_t count;
  } header;
  struct {
    int32_t start, description;
  } row;
  struct {
    uint32_t length, common, start, size;
  } description;

  uint64_t table = unwind_table_address(binary);
  size_t size = 0;
  const uint8_t *bytes = binary_bytes(binary, table, &size);
  if (size < sizeof header || memcmp(bytes, format, sizeof format) != 0)
    return (struct extent){0};
  memcpy(&header, bytes, sizeof header);
  const uint8_t *rows = bytes + sizeof header;
  size_t low = 0; // ends after the last row that starts at or below the address
  for (size_t high = MIN(header.count, (size - sizeof header) / sizeof row); low < high;) {
    size_t middle = low + (high - low) / 2;
    memcpy(&row, rows + middle * sizeof row, sizeof row);
    if (address < table + row.start)
      high = middle;
    else
      low = middle + 1;
  }
  if (!low)
    return (struct extent){0};
  memcpy(&row, rows + (low - 1) * sizeof row, sizeof row);
  bool is_within = binary_read(binary, table + row.description, &description, sizeof description) &&
                   address - (table + row.start) < description.size;
  return is_within ? (struct extent){table + row.start, table + row.start + description.size}
                   : (struct extent){0};
}

static void visit_symbol_tables(Elf *elf, symbol_visitor *visit, void *context) {
  for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
      continue;
    Elf_Data *table = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
      const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
        visit(context, name, (struct extent){symbol.st_value, symbol.st_value + symbol.st_size});
    }
  }
}

void binary_visit_symbols(const struct binary *binary, symbol_visitor *visit, void *context) {
  visit_symbol_tables(binary->elf, visit, context);
  visit_symbol_tables(binary->debug, visit, context);
}

const char *binary_symbol_at(const struct binary *binary, uint64_t address) {
  return range_index_find(binary->symbol_index, address);
}
