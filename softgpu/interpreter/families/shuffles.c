#include "shuffles.h"

#include <stdlib.h>

enum { SCALAR_SAVED_EXEC = SCALAR_TEMPORARY, SCALAR_WRITTEN = SCALAR_TEMPORARY + 2, MISSING = -1 };

enum control {
  QUAD_PERM,
  ROW_SHL,
  ROW_SHR,
  ROW_ROR,
  WAVE_SHL,
  WAVE_ROL,
  WAVE_SHR,
  WAVE_ROR,
  ROW_MIRROR,
  ROW_HALF_MIRROR,
  ROW_BCAST,
  ROW_NEWBCAST,
  CONTROLS
};

static const char control_names[CONTROLS][16] = {
    "quad_perm", "row_shl",  "row_shr",    "row_ror",         "wave_shl",  "wave_rol",
    "wave_shr",  "wave_ror", "row_mirror", "row_half_mirror", "row_bcast", "row_newbcast"};

// DPP's rows are groups of 16 lanes.
static int dpp_lane(enum control control, int n, int lane) {
  int row = lane & ~15, column = lane & 15;
  switch (control) {
  case QUAD_PERM: return (lane & ~3) | (n >> 2 * (lane & 3) & 3);
  case ROW_SHL: return column + n < 16 ? lane + n : MISSING;
  case ROW_SHR: return column >= n ? lane - n : MISSING;
  case ROW_ROR: return row | ((column - n) & 15);
  case WAVE_SHL: return lane + 1 < LANES ? lane + 1 : MISSING;
  case WAVE_ROL: return (lane + 1) % LANES;
  case WAVE_SHR: return lane ? lane - 1 : MISSING;
  case WAVE_ROR: return (lane + LANES - 1) % LANES;
  case ROW_MIRROR: return lane ^ 15;
  case ROW_HALF_MIRROR: return lane ^ 7;
  case ROW_BCAST: return lane <= n ? MISSING : n == 15 ? row - 1 : 31;
  default: return row | (n & 15);
  }
}

// Four digits, each after one other character, as two bits each.
static int quad_pattern(const char *list) {
  int pattern = 0;
  for (size_t i = 0; i < 4 && list[2 * i] && list[2 * i + 1]; i++)
    pattern |= (list[2 * i + 1] & 3) << 2 * i;
  return pattern;
}

static struct source make_shuffle(struct translation *translation, const int lanes[LANES], uint64_t enabled,
                                  bool tolerant) {
  struct shuffle *shuffle = allocate_with_code(translation->allocations, sizeof *shuffle);
  translation->refused |= !shuffle;
  if (!shuffle)
    return NO_SOURCE;
  *shuffle = (struct shuffle){.enabled = enabled, .tolerant = tolerant ? ALL_LANES : 0};
  for (int lane = 0; lane < LANES; lane++) {
    if (lanes[lane] == MISSING)
      continue;
    uint8_t *groups = shuffle->groups[lane / 8], group = lanes[lane] / 8;
    bool second = shuffle->valid >> (lane & ~7) && group != groups[0];
    groups[second] = group;
    shuffle->indices[lane] = lanes[lane] % 8 - (second ? 8 : 0);
    shuffle->lanes[lane] = lanes[lane];
    shuffle->valid |= 1ULL << lane;
  }
  return constant_source((uintptr_t)shuffle);
}

static struct source take_dpp(struct translation *translation) {
  struct instruction *instruction = &translation->instruction;
  enum control control = 0;
  const char *value = NULL;
  while (control < CONTROLS && !(value = take_modifier(instruction, control_names[control])))
    control++;
  translation->refused |= !value;
  if (!value)
    return NO_SOURCE;
  int n = control == QUAD_PERM ? quad_pattern(value) : (int)strtol(value, NULL, 10), lanes[LANES];
  int64_t rows = take_number(instruction, "row_mask", 15), banks = take_number(instruction, "bank_mask", 15);
  uint64_t enabled = 0;
  for (int lane = 0; lane < LANES; lane++) {
    lanes[lane] = dpp_lane(control, n, lane);
    enabled |= (uint64_t)(rows >> lane / 16 & banks >> lane / 4 % 4 & 1) << lane;
  }
  return make_shuffle(translation, lanes, enabled, take_modifier(instruction, "bound_ctrl"));
}

bool has_dpp(const struct instruction *instruction) {
  for (unsigned i = 0; i < instruction->modifier_count; i++)
    if (strcmp(instruction->modifiers[i].name, "row_mask") == 0)
      return true;
  return false;
}

struct source emit_dpp_source(struct translation *translation, unsigned row, unsigned count) {
  struct source shuffle = take_dpp(translation);
  unsigned shuffled = temporary_rows(translation, count);
  for (unsigned i = 0; i < count; i++)
    emit_named(translation, "shuffle", shuffled + i, row_source(row + i), shuffle, NO_SOURCE)->flag_out =
        SCALAR_WRITTEN;
  emit_named(translation, "s_mov_b64", SCALAR_SAVED_EXEC, scalar_source(SCALAR_EXEC), NO_SOURCE, NO_SOURCE);
  emit_named(translation, "s_mov_b64", SCALAR_EXEC, scalar_source(SCALAR_WRITTEN), NO_SOURCE, NO_SOURCE);
  return row_source(shuffled);
}

void emit_dpp_end(struct translation *translation) {
  emit_named(translation, "s_mov_b64", SCALAR_EXEC, scalar_source(SCALAR_SAVED_EXEC), NO_SOURCE, NO_SOURCE);
}

static void emit_shuffle_into(struct translation *translation, struct source shuffle) {
  emit_named(translation, "shuffle_into", rows_operand(translation, 0, 1),
             row_source(rows_operand(translation, 1, 1)), shuffle, NO_SOURCE);
}

void emit_dpp_move(struct translation *translation) {
  emit_shuffle_into(translation, take_dpp(translation));
}

// The disassembler spells the 16 bits of the pattern in five ways; this gives the bits again, or -1.
static long swizzle_pattern(const char *text) {
  enum { QUADS = 0x8000, OR_SHIFT = 5, XOR_SHIFT = 10, ALL = 31 };
  const char *rest;
  char *end;
  if ((rest = after_prefix(text, "swizzle(QUAD_PERM")))
    return QUADS | quad_pattern(rest);
  if ((rest = after_prefix(text, "swizzle(SWAP,")))
    return ALL | strtol(rest, NULL, 10) << XOR_SHIFT;
  if ((rest = after_prefix(text, "swizzle(REVERSE,")))
    return ALL | (strtol(rest, NULL, 10) - 1) << XOR_SHIFT;
  if ((rest = after_prefix(text, "swizzle(BROADCAST,"))) {
    long group = strtol(rest, &end, 10);
    return (ALL + 1 - group) | strtol(end + 1, NULL, 10) << OR_SHIFT;
  }
  if ((rest = after_prefix(text, "swizzle(BITMASK_PERM,\""))) {
    long pattern = 0;
    for (int bit = 4; bit >= 0 && *rest; bit--, rest++)
      pattern |= ((*rest == 'p' || *rest == 'i') | (*rest == '1') << OR_SHIFT | (*rest == 'i') << XOR_SHIFT)
                 << bit;
    return pattern;
  }
  return -1;
}

static bool translate_swizzle(struct translation *translation, const struct opcode *opcode) {
  (void)opcode;
  const char *text = take_modifier(&translation->instruction, "offset");
  int pattern = text ? (int)swizzle_pattern(text) : 0, lanes[LANES];
  if (pattern < 0)
    return false;
  for (int lane = 0; lane < LANES; lane++)
    lanes[lane] = pattern >> 15 ? dpp_lane(QUAD_PERM, pattern, lane)
                                : (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
  emit_shuffle_into(translation, make_shuffle(translation, lanes, ALL_LANES, true));
  return true;
}
OPCODE("ds_swizzle_b32", .translate = translate_swizzle);
