#include "speculation.h"

static bool starts(const struct instruction *instruction, const char *prefix) {
  return after_prefix(instruction->name, prefix);
}

static bool holds(const struct operand *operand, const struct followed_read *read) {
  const unsigned count = operand->count ? operand->count : 1;
  return operand->kind == read->kind && read->first - operand->first < count;
}

// The operand that takes the value, or -1. SCC is read by no operand, and counts as the first.
static int find_use(const struct instruction *instruction, const struct followed_read *read) {
  if (read->kind == OPERAND_SCALARS && read->first == SCALAR_SCC)
    return starts(instruction, "s_cselect") ? 0 : -1;
  for (unsigned i = 0; i < instruction->operand_count; i++)
    if (holds(&instruction->operands[i], read))
      return (int)i;
  return -1;
}

// The bit that another mask has in the lanes which use the value; -1 if the instruction has no such mask.
static int deciding_bit(const struct instruction *instruction, const struct followed_read *read, int use) {
  if (starts(instruction, "v_cndmask") && !read->is_mask && use < 3)
    return use == 2;
  if (!read->is_mask || instruction->operand_count != 3)
    return -1;
  return starts(instruction, "s_and_b")     ? 1
         : starts(instruction, "s_or_b")    ? 0
         : starts(instruction, "s_andn2_b") ? use == 2
         : starts(instruction, "s_orn2_b")  ? use == 1
                                            : -1;
}

static bool settle(struct translation *translation, const struct followed_read *read, int use) {
  const struct instruction *instruction = &translation->instruction;
  const int bit = deciding_bit(instruction, read, use);
  if (bit < 0)
    return false;
  struct source mask = scalar_source(SCALAR_VCC);
  if (read->is_mask || instruction->operand_count == 4) {
    const struct operand *other = &instruction->operands[read->is_mask ? 3 - use : 3];
    if (other->kind != OPERAND_SCALARS || other->first == SCALAR_EXEC)
      return false;
    mask.scalar = other->first;
  }
  mask.constant = bit ? 0 : ALL_LANES;
  struct step *logging = &translation->steps[read->step];
  logging->access.is_tentative = true;
  emit_named(translation, "confirm_logged_read", 0, mask, NO_SOURCE, NO_SOURCE)->parameter = logging->offset;
  return true;
}

// Moves on to the result of an instruction that only turns the value into a condition.
static bool pass_on(const struct instruction *instruction, struct followed_read *read) {
  const struct operand *result = &instruction->operands[0];
  read->is_mask = starts(instruction, "v_cmp_") || starts(instruction, "s_cselect");
  if (!read->is_mask && !starts(instruction, "v_readfirstlane") && !starts(instruction, "s_cmp_"))
    return false;
  read->kind = OPERAND_SCALARS;
  read->first = starts(instruction, "s_cmp_")                                    ? SCALAR_SCC
                : starts(instruction, "v_cmp_") && instruction->encoding == VOP3 ? instruction->flag_out
                                                                                 : result->first;
  return true;
}

static bool is_still_followed(struct translation *translation, struct followed_read *read) {
  struct instruction sources = translation->instruction;
  const bool has_result = !starts(&sources, "s_cmp_");
  const bool is_overwritten = has_result && sources.operand_count && holds(&sources.operands[0], read);
  if (has_result)
    sources.operands[0].kind = OPERAND_WORD;
  const int use = find_use(&sources, read);
  if (use < 0)
    return !is_overwritten &&
           !(read->first == SCALAR_SCC && read->kind == OPERAND_SCALARS && starts(&sources, "s_cmp"));
  return !settle(translation, read, use) && pass_on(&translation->instruction, read);
}

static bool ends_straight_code(const struct instruction *instruction) {
  const bool may_change_lds =
      (starts(instruction, "ds_") && !starts(instruction, "ds_read")) || starts(instruction, "flat_");
  return may_change_lds || starts(instruction, "s_cbranch") || starts(instruction, "s_barrier") ||
         starts(instruction, "v_cmpx") || strstr(instruction->name, "exec");
}

void follow_lds_reads(struct translation *translation) {
  const struct instruction *instruction = &translation->instruction;
  unsigned kept = 0;
  for (unsigned i = 0; i < translation->followed_count && !ends_straight_code(instruction); i++)
    if (is_still_followed(translation, &translation->followed[i]))
      translation->followed[kept++] = translation->followed[i];
  if (starts(instruction, "ds_read_") && !strstr(instruction->name, "addtid") &&
      instruction->operands[0].count <= 2 && kept < MAX_FOLLOWED_READS)
    translation->followed[kept++] =
        (struct followed_read){translation->step_count, OPERAND_ROWS, instruction->operands[0].first, false};
  translation->followed_count = kept;
}
