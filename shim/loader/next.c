#include "shim/loader/next.h"

#include <link.h>

#include "shim/loader/elf_object.h"

// This reaches the C library before any object that could be unloaded.
__attribute__((noinline)) static void *find(const char *name) {
  const struct link_map *map = _r_debug.r_map;
  while (map && map->l_ld != _DYNAMIC)
    map = map->l_next;
  void *address = NULL;
  while (map && !address && (map = map->l_next))
    address = elf_address((struct elf_object){map->l_addr, map->l_ld}, name);
  return address;
}

void *next_definition(void *_Atomic *known, const char *name) {
  void *address = *known;
  if (!address)
    *known = address = find(name);
  return address;
}

void *next_dlsym(void) {
  static void *_Atomic known;
  return next_definition(&known, "dlsym");
}

void *next_dlvsym(void) {
  static void *_Atomic known;
  return next_definition(&known, "dlvsym");
}

int next_dlclose(void *handle) {
  static void *_Atomic known;
  return ((int (*)(void *))next_definition(&known, "dlclose"))(handle);
}
