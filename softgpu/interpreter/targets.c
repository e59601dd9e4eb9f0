#include "interpreter.h"

#include <string.h>

static const struct target targets[] = {
    {"gfx90a", NULL, 0x3f, 0, CDNA2, 64, true},
};

const struct target *target_named(const char *name) {
  for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
    if (strcmp(targets[i].name, name) == 0)
      return &targets[i];
  return NULL;
}
