// glibc does not release the list's lock in the child of a fork, and nothing public tells whether it is held.
// But the list cannot change without that lock. So a child reads the list unlocked for as long as it is
// unchanged, and a change proves that the lock is free.
//
// A race remains: the child starts threads, and its very first change is to unload an object while we read.
#include "shim/loader/object_list.h"

#include <string.h>
#include <sys/auxv.h>

#include "common/hash.h"
#include "shim/base/layout.h"
#include "shim/base/lock.h"
#include "shim/base/system.h"

// The linker leads every dl_iterate_phdr of this library here: an older unwinder calls it too.
int __real_dl_iterate_phdr(object_visitor *visit, void *context);
int __wrap_dl_iterate_phdr(object_visitor *visit, void *context) __attribute__((alias("object_list_visit")));

static _Atomic uint64_t list_at_fork; // 0 if the lock is known to be sound

static uint64_t hash_of_list(void) {
  uint64_t hash = HASH_SEED;
  for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
    hash = hash_word(hash, (uintptr_t)map->l_ld);
  return hash | 1;
}

void object_list_begin_child(void) {
  list_at_fork = hash_of_list();
}

// The fork may have come between the unmapping of an object and its removal from the list.
static bool is_mapped(uintptr_t address) {
  unsigned char is_resident = 0;
  return system_call(SYS_mincore, address >> PAGE_SHIFT << PAGE_SHIFT, 1, &is_resident) == 0;
}

static bool find_segments(const struct link_map *map, struct dl_phdr_info *info) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)map->l_addr;
  if (!map->l_prev) {
    info->dlpi_phdr = (const Elf64_Phdr *)getauxval(AT_PHDR);
    info->dlpi_phnum = (Elf64_Half)getauxval(AT_PHNUM);
  } else if (is_mapped(map->l_addr) && is_mapped((uintptr_t)map->l_ld) && !memcmp(header, ELFMAG, SELFMAG)) {
    info->dlpi_phdr = (const Elf64_Phdr *)(map->l_addr + header->e_phoff);
    info->dlpi_phnum = header->e_phnum;
  }
  return info->dlpi_phdr != NULL;
}

static int visit_unlocked(object_visitor *visit, void *context, uint64_t version) {
  int result = 0;
  for (const struct link_map *map = _r_debug.r_map; map && !result; map = map->l_next) {
    struct dl_phdr_info info = {
        .dlpi_addr = map->l_addr, .dlpi_name = map->l_name, .dlpi_adds = version, .dlpi_subs = version};
    // Given the whole size, the unwinder would use a cache that only the lock guards.
    if (find_segments(map, &info))
      result = visit(&info, offsetof(struct dl_phdr_info, dlpi_adds), context);
  }
  return result;
}

bool object_list_may_be_locked(void) {
  if (list_at_fork && list_at_fork != hash_of_list())
    list_at_fork = 0;
  return list_at_fork != 0;
}

int object_list_visit(object_visitor *visit, void *context) {
  uint64_t version = object_list_may_be_locked() ? list_at_fork : 0;
  forks_hold_off();
  int result = version ? visit_unlocked(visit, context, version) : __real_dl_iterate_phdr(visit, context);
  forks_allow();
  return result;
}
