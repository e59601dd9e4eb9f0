#include "shuffles.h"

#include <stdlib.h>

enum { MISSING = -1 };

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
  ROW_SHARE,
  ROW_XMASK,
  DPP8,
  CONTROLS
};

static const char control_names[CONTROLS][16] = {"quad_perm",  "row_shl",         "row_shr",   "row_ror",
                                                 "wave_shl",   "wave_rol",        "wave_shr",  "wave_ror",
                                                 "row_mirror", "row_half_mirror", "row_bcast", "row_newbcast",
                                                 "row_share",  "row_xmask",       "dpp8"};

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
  case ROW_XMASK: return lane ^ (n & 15);
  case DPP8: return (lane & ~7) | (n >> 3 * (lane & 7) & 7);
  default: return row | (n & 15);
  }
}

// A list of digits such as [1,0,3,2], the first in the lowest bits.
static int packed_digits(const char *list, int width) {
  int pattern = 0;
  for (size_t i = 0; i < 8 && list[2 * i] && list[2 * i + 1]; i++)
    pattern |= (list[2 * i + 1] - '0') << width * i;
  return pattern;
}

// Adds the lanes to read to what the outline says. NULL if the instruction is refused.
static const struct shuffle *make_shuffle(struct translation *translation, const int lanes[LANES],
                                          struct shuffle outline) {
  struct shuffle *shuffle = allocate_with_code(translation->allocations, sizeof *shuffle);
  translation->refused |= !shuffle;
  if (!shuffle)
    return NULL;
  *shuffle = outline;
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
  return shuffle;
}

static const struct shuffle *take_dpp(struct translation *translation) {
  struct instruction *instruction = &translation->instruction;
  enum control control = 0;
  const char *value = NULL;
  while (control < CONTROLS && !(value = take_modifier(instruction, control_names[control])))
    control++;
  translation->refused |= !value;
  if (!value)
    return NULL;
  const int n = *value == '[' ? packed_digits(value, control == DPP8 ? 3 : 2) : (int)strtol(value, NULL, 10);
  const int64_t rows = take_number(instruction, "row_mask", 15),
                banks = take_number(instruction, "bank_mask", 15);
  struct shuffle outline = {.tolerant =
                                take_modifier(instruction, "bound_ctrl") || control == DPP8 ? ALL_LANES : 0,
                            .reads_inactive = take_number(instruction, "fi", 0)};
  int lanes[LANES];
  for (int lane = 0; lane < LANES; lane++) {
    lanes[lane] = dpp_lane(control, n, lane);
    outline.enabled |= (uint64_t)(rows >> lane / 16 & banks >> lane / 4 % 4 & 1) << lane;
  }
  return make_shuffle(translation, lanes, outline);
}

bool has_dpp(const struct instruction *instruction) {
  for (unsigned i = 0; i < instruction->modifier_count; i++)
    if (strcmp(instruction->modifiers[i].name, "row_mask") == 0 ||
        strcmp(instruction->modifiers[i].name, "dpp8") == 0)
      return true;
  return false;
}

struct source emit_dpp_source(struct translation *translation, unsigned row, unsigned count) {
  const struct shuffle *shuffle = take_dpp(translation);
  const unsigned shuffled = temporary_rows(translation, count);
  for (unsigned i = 0; i < count; i++) {
    struct step *step =
        emit_named(translation, "shuffle", shuffled + i, row_source(row + i), NO_SOURCE, NO_SOURCE);
    step->shuffle = shuffle;
    step->flag_out = SCALAR_TEMPORARY;
  }
  emit_lanes_begin(translation, scalar_source(SCALAR_TEMPORARY));
  return row_source(shuffled);
}

void emit_dpp_end(struct translation *translation) {
  if (has_dpp(&translation->instruction))
    emit_lanes_end(translation);
}

static void emit_shuffle_into(struct translation *translation, const struct shuffle *shuffle) {
  emit_named(translation, "shuffle_into", rows_operand(translation, 0, 1),
             row_source(rows_operand(translation, 1, 1)), NO_SOURCE, NO_SOURCE)
      ->shuffle = shuffle;
}

void emit_dpp_move(struct translation *translation) {
  emit_shuffle_into(translation, take_dpp(translation));
}

enum { SWIZZLES_QUADS = 0x8000, SWIZZLE_ROTATES = 0xc000, SWIZZLE_FOR_FFT = 0xe000 };

// Within each half of a wave of 64. The pattern has fields of five bits.
static int swizzled_lane(int pattern, int lane) {
  const int first = pattern & 31, second = pattern >> 5 & 31, third = pattern >> 10 & 31;
  if (pattern < SWIZZLES_QUADS)
    return (lane & 32) | (((lane & first) | second) ^ third);
  if (pattern < SWIZZLE_ROTATES)
    return dpp_lane(QUAD_PERM, pattern, lane);
  return (lane & (32 | first)) | ((third & 1 ? lane - second : lane + second) & ~first & 31);
}

static bool translate_swizzle(struct translation *translation, const struct opcode *opcode) {
  (void)opcode;
  take_modifier(&translation->instruction, "offset");
  int lanes[LANES];
  for (int lane = 0; lane < LANES; lane++)
    lanes[lane] = swizzled_lane(short_constant(translation), lane);
  emit_shuffle_into(translation, make_shuffle(translation, lanes,
                                              (struct shuffle){.enabled = ALL_LANES, .tolerant = ALL_LANES}));
  return short_constant(translation) < SWIZZLE_FOR_FFT;
}
OPCODE("ds_swizzle_b32", .translate = translate_swizzle);
