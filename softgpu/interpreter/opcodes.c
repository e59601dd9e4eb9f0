#include "opcodes.h"

#include <stdio.h>

#define SECTION_BOUNDS(name)                                                               \
  extern const struct opcode __start_##name[] __attribute__((weak, visibility("hidden"))); \
  extern const struct opcode __stop_##name[] __attribute__((weak, visibility("hidden")))

SECTION_BOUNDS(common_opcodes);
SECTION_BOUNDS(baseline_opcodes);
SECTION_BOUNDS(avx2_opcodes);

enum { SLOTS = 4096, NAME_SIZE = 64 }; // a hash table, several times as large as there are rows
static const struct opcode *slots[SLOTS];

static const struct opcode **slot_of(const char *name) {
  unsigned hash = 0;
  for (const char *letter = name; *letter; letter++)
    hash = hash * 131 + (unsigned char)*letter;
  while (slots[hash % SLOTS] && strcmp(slots[hash % SLOTS]->name, name) != 0)
    hash++;
  return &slots[hash % SLOTS];
}

static void add_rows(const struct opcode *row, const struct opcode *end) {
  for (; row < end; row++)
    *slot_of(row->name) = row;
}

static bool avoids_avx2;

void interpreter_avoid_avx2(void) {
  avoids_avx2 = true;
}

// Every processor with these three also has the F16C, BMI1 and POPCNT that the AVX2 code uses.
static bool use_avx2(void) {
  return !avoids_avx2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}

const struct opcode *opcode_named(const char *name) {
  static bool filled;
  if (!filled) {
    filled = true;
    add_rows(__start_common_opcodes, __stop_common_opcodes);
    add_rows(__start_baseline_opcodes, __stop_baseline_opcodes);
    if (use_avx2()) // these replace the baseline's rows, in a build that has them
      add_rows(__start_avx2_opcodes, __stop_avx2_opcodes);
  }
  return *slot_of(name);
}

const struct opcode *opcode_joined(const char *start, const char *end) {
  char name[NAME_SIZE];
  snprintf(name, sizeof name, "%s%s", start, end);
  return opcode_named(name);
}

const struct opcode *opcode_for(const char *instruction_name) {
  char start[NAME_SIZE];
  snprintf(start, sizeof start, "%s", instruction_name);
  const struct opcode *row = opcode_named(start);
  for (size_t length = strlen(start); !row && length > 0; start[--length] = '\0')
    if (start[length - 1] == '_')
      row = opcode_joined(start, "*");
  return row && row->translate ? row : NULL;
}
