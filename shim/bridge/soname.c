#include "shim/bridge/soname.h"

#include <elf.h>
#include <fcntl.h>

#include "shim/base/system.h"

static bool read_at(long file, uint64_t offset, void *into, long size) {
  return system_call(SYS_pread64, file, into, size, offset) == size;
}

// The first segment of the type that holds the address, or for an address of 0 the first of the type.
static bool find_segment(long file, uint32_t type, uint64_t address, Elf64_Phdr *segment) {
  Elf64_Ehdr header = {0};
  bool is_elf = read_at(file, 0, &header, sizeof header) && header.e_phentsize == sizeof *segment;
  for (unsigned i = 0; is_elf && i < header.e_phnum; i++)
    if (read_at(file, header.e_phoff + i * sizeof *segment, segment, sizeof *segment) &&
        segment->p_type == type && (!address || address - segment->p_vaddr < segment->p_filesz))
      return true;
  return false;
}

static bool read_soname(long file, char name[SONAME_SIZE]) {
  Elf64_Phdr segment = {0};
  if (!find_segment(file, PT_DYNAMIC, 0, &segment))
    return false;
  uint64_t strings = 0, index = 0;
  Elf64_Dyn entry = {0};
  for (uint64_t at = segment.p_offset; read_at(file, at, &entry, sizeof entry) && entry.d_tag != DT_NULL;
       at += sizeof entry) {
    strings = entry.d_tag == DT_STRTAB ? entry.d_un.d_ptr : strings;
    index = entry.d_tag == DT_SONAME ? entry.d_un.d_val : index;
  }
  name[SONAME_SIZE - 1] = '\0';
  return strings && index && find_segment(file, PT_LOAD, strings, &segment) &&
         read_at(file, segment.p_offset + strings - segment.p_vaddr + index, name, SONAME_SIZE - 1);
}

bool soname_of_file(const char *path, char name[SONAME_SIZE]) {
  long file = system_call(SYS_open, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return false;
  bool is_found = read_soname(file, name);
  system_call(SYS_close, file);
  return is_found;
}
