#include "targets.h"

#include <elf.h>
#include <string.h>

static const struct target targets[] = {
    {"gfx90a", NULL, CDNA2, 0x3f, 0, 64, true},
    {"gfx942", "gfx9-4-generic", CDNA3, 0x4c, 0x5f, 64, true},
    {"gfx1030", "gfx10-3-generic", RDNA2, 0x36, 0x53, 32, false},
    {"gfx1100", "gfx11-generic", RDNA3, 0x41, 0x54, 32, false},
    {"gfx1101", "gfx11-generic", RDNA3, 0x46, 0x54, 32, false},
    {"gfx1102", "gfx11-generic", RDNA3, 0x47, 0x54, 32, false},
    {"gfx1151", "gfx11-generic", RDNA3, 0x4a, 0x54, 32, false},
};
static const struct target *const end = targets + sizeof targets / sizeof *targets;

const struct target *target_named(const char *name) {
  for (const struct target *target = targets; target < end; target++)
    if (strcmp(target->name, name) == 0)
      return target;
  return NULL;
}

const struct target *target_of_image(const void *image, size_t size) {
  const uint8_t machine = size < sizeof(Elf64_Ehdr) ? 0 : ((const Elf64_Ehdr *)image)->e_flags;
  for (const struct target *target = targets; machine && target < end; target++)
    if (machine == target->machine || machine == target->generic_machine)
      return target;
  return NULL;
}
