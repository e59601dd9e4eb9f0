#include "cli/analysis/frameworks/binaries/sections.h"

#include "cli/analysis/binary/elf_file.h"

#include <string.h>

enum { MAX_TEXT = 64 << 10 };

struct extent section_extent(const struct binary *binary, const char *name) {
  size_t names = 0, in_file = 0;
  elf_getshdrstrndx(binary->elf, &names);
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
    if (!gelf_getshdr(section, &header) || g_strcmp0(elf_strptr(binary->elf, names, header.sh_name), name))
      continue;
    binary_bytes(binary, header.sh_addr, &in_file);
    if (header.sh_size <= in_file || g_str_equal(name, ".bss"))
      return (struct extent){header.sh_addr, header.sh_addr + header.sh_size};
  }
  return (struct extent){0};
}

bool is_at_fixed_address(const struct binary *binary) {
  GElf_Ehdr header;
  return gelf_getehdr(binary->elf, &header) && header.e_type == ET_EXEC;
}

static bool section_holds(const Elf_Data *section, const char *text) {
  return section && section->d_buf && memmem(section->d_buf, section->d_size, text, strlen(text));
}

bool holds_text(const struct binary *binary, const char *text) {
  return section_holds(binary_section(binary, ".dynstr"), text) ||
         section_holds(binary_section(binary, ".rodata"), text) ||
         section_holds(binary_section(binary, ".strtab"), text) ||
         (binary->debug && section_holds(section_named(binary->debug, ".strtab"), text));
}

const char *text_at(const struct binary *binary, uint64_t address) {
  size_t size = 0;
  const char *text = (const char *)binary_bytes(binary, address, &size);
  return text && memchr(text, '\0', MIN(size, MAX_TEXT)) ? text : NULL;
}
