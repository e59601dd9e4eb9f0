#include "cli/analysis/binary/relocations.h"

#include "cli/numbers.h"

#include <stdlib.h>

struct relocations {
  const struct binary *binary;
  GArray *rows; // by rising place
};

struct row {
  uint64_t place;
  struct pointer pointer;
};

static int compare_rows(const void *a, const void *b) {
  return COMPARE(((const struct row *)a)->place, ((const struct row *)b)->place);
}

static void add_rows(GArray *rows, Elf *elf, Elf_Data *entries, Elf_Scn *symbol_table) {
  GElf_Shdr table = {0};
  gelf_getshdr(symbol_table, &table);
  Elf_Data *symbols = elf_getdata(symbol_table, NULL);
  GElf_Rela entry;
  for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
    struct row row = {.place = entry.r_offset};
    GElf_Sym symbol;
    if (GELF_R_TYPE(entry.r_info) == R_X86_64_RELATIVE)
      row.pointer.address = entry.r_addend;
    else if (GELF_R_TYPE(entry.r_info) != R_X86_64_COPY && GELF_R_SYM(entry.r_info) &&
             gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
      row.pointer = (struct pointer){symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value + entry.r_addend,
                                     elf_strptr(elf, table.sh_link, symbol.st_name)};
    g_array_append_val(rows, row);
  }
}

struct relocations *relocations_new(const struct binary *binary) {
  struct relocations *relocations = g_new(struct relocations, 1);
  *relocations = (struct relocations){binary, g_array_new(false, false, sizeof(struct row))};
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
      add_rows(relocations->rows, binary->elf, elf_getdata(section, NULL),
               elf_getscn(binary->elf, header.sh_link));
  g_array_sort(relocations->rows, compare_rows);
  return relocations;
}

static const struct row *find_row(const struct relocations *relocations, uint64_t place) {
  const GArray *rows = relocations->rows;
  struct row key = {.place = place};
  return rows->len ? bsearch(&key, rows->data, rows->len, sizeof key, compare_rows) : NULL;
}

bool relocations_has(const struct relocations *relocations, uint64_t place) {
  const struct row *row = find_row(relocations, place);
  return row && (row->pointer.address || row->pointer.symbol);
}

struct pointer relocations_pointer_at(const struct relocations *relocations, uint64_t place) {
  const struct row *row = find_row(relocations, place);
  struct pointer plain = {0};
  binary_read(relocations->binary, place, &plain.address, sizeof plain.address);
  return row ? row->pointer : plain;
}
