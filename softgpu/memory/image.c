#include "image.h"

#include "softgpu/base/objects.h"

#include <elf.h>
#include <sys/mman.h>

enum relocation { ABS32_LO = 1, ABS32_HI = 2, ABS64 = 3, ABS32 = 6, RELATIVE64 = 13 };

// The dynamic symbols and their names, which are loaded with the rest.
struct symbol_table {
  const Elf64_Sym *entries;
  size_t count;
  const char *names;
};

static size_t whole_words(size_t size) {
  return (size + 3) & ~(size_t)3;
}

static void find_metadata(struct image *image, const Elf64_Phdr *notes) {
  enum { METADATA_NOTE = 32 };
  for (const char *at = image->base + notes->p_vaddr, *end = at + notes->p_filesz; at < end;) {
    const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
    at += sizeof *note + whole_words(note->n_namesz);
    if (note->n_type == METADATA_NOTE)
      image->metadata = (const uint8_t *)at;
    at += whole_words(note->n_descsz);
  }
}

static bool load_segments(struct image *image, const char *file) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
  const Elf64_Phdr *segments = (const Elf64_Phdr *)(file + header->e_phoff);
  for (int i = 0; i < header->e_phnum; i++) {
    size_t end = segments[i].p_vaddr + segments[i].p_memsz;
    if (segments[i].p_type == PT_LOAD && end > image->size)
      image->size = end;
  }

  image->base = mmap(NULL, image->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (image->base == MAP_FAILED)
    return false;
  for (int i = 0; i < header->e_phnum; i++)
    if (segments[i].p_type == PT_LOAD)
      memcpy(image->base + segments[i].p_vaddr, file + segments[i].p_offset, segments[i].p_filesz);
  for (int i = 0; i < header->e_phnum; i++)
    if (segments[i].p_type == PT_NOTE)
      find_metadata(image, &segments[i]);
  return true;
}

static int compare_names(const void *left, const void *right) {
  return strcmp(((const struct symbol *)left)->name, ((const struct symbol *)right)->name);
}

// Variables and kernel descriptors are both data objects.
static void load_symbols(struct image *image, const struct symbol_table *table) {
  image->symbols = allocated(calloc(table->count + 1, sizeof *image->symbols));
  for (size_t i = 0; i < table->count; i++) {
    const Elf64_Sym *entry = &table->entries[i];
    if (entry->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(entry->st_info) == STT_OBJECT)
      image->symbols[image->symbol_count++] =
          (struct symbol){table->names + entry->st_name, image->base + entry->st_value, entry->st_size};
  }
  qsort(image->symbols, image->symbol_count, sizeof *image->symbols, compare_names);
}

static bool relocate(const struct image *image, const struct symbol_table *table, const Elf64_Rela *entry) {
  enum relocation type = ELF64_R_TYPE(entry->r_info);
  size_t index = ELF64_R_SYM(entry->r_info);
  uint64_t value = entry->r_addend;
  if (index >= table->count)
    return false;
  const Elf64_Sym *symbol = &table->entries[index];
  if (type == RELATIVE64 || symbol->st_shndx != SHN_UNDEF) {
    value += (uintptr_t)image->base + symbol->st_value;
  } else if (ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL) {
    print_line("a code object needs the symbol %s, which it does not define", table->names + symbol->st_name);
    return false;
  }

  switch (type) {
  case ABS32_HI: value >>= 32; // falls through
  case ABS32_LO:
  case ABS32: memcpy(image->base + entry->r_offset, &value, sizeof(uint32_t)); return true;
  case ABS64:
  case RELATIVE64: memcpy(image->base + entry->r_offset, &value, sizeof value); return true;
  default: print_line("a code object has a relocation of the unknown type %u", type); return false;
  }
}

static bool link_image(struct image *image, const char *file) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff),
                   *end = sections + header->e_shnum;
  struct symbol_table table = {0};
  for (const Elf64_Shdr *section = sections; section < end; section++)
    if (section->sh_type == SHT_DYNSYM)
      table = (struct symbol_table){(const Elf64_Sym *)(image->base + section->sh_addr),
                                    section->sh_size / sizeof(Elf64_Sym),
                                    image->base + sections[section->sh_link].sh_addr};
  load_symbols(image, &table);

  for (const Elf64_Shdr *section = sections; section < end; section++) {
    if (section->sh_type != SHT_RELA || !(section->sh_flags & SHF_ALLOC))
      continue;
    const Elf64_Rela *entries = (const Elf64_Rela *)(file + section->sh_offset);
    for (size_t i = 0; i < section->sh_size / sizeof *entries; i++)
      if (!relocate(image, &table, &entries[i]))
        return false;
  }
  return true;
}

hsa_status_t image_load(struct image *image, const char *file, size_t size) {
  struct image loaded = {0};
  if (size < sizeof(Elf64_Ehdr) || memcmp(file, ELFMAG, SELFMAG) != 0)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  if (!load_segments(&loaded, file))
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  if (!link_image(&loaded, file)) {
    image_unload(&loaded);
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  }
  *image = loaded;
  return HSA_STATUS_SUCCESS;
}

void image_unload(struct image *image) {
  munmap(image->base, image->size);
  free(image->symbols);
}

const struct symbol *image_symbol(const struct image *image, const char *name) {
  return bsearch(&(struct symbol){.name = name}, image->symbols, image->symbol_count, sizeof *image->symbols,
                 compare_names);
}
