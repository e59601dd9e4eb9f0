#include "accesses.h"

#include "modifiers.h"

#include <stdlib.h>

static bool read_size(const char *word, struct register_transfer *transfer) {
  static const char cdna_names[][2][9] = {{"byte", "b8"},      {"ubyte", "u8"},     {"sbyte", "i8"},
                                          {"short", "b16"},    {"ushort", "u16"},   {"sshort", "i16"},
                                          {"dword", "b32"},    {"dwordx2", "b64"},  {"dwordx3", "b96"},
                                          {"dwordx4", "b128"}, {"dwordx8", "b256"}, {"dwordx16", "b512"}};
  for (size_t i = 0; i < COUNT_OF(cdna_names); i++)
    if (strcmp(word, cdna_names[i][0]) == 0)
      word = cdna_names[i][1];
  char *end;
  transfer->size = strtoul(word + 1, &end, 10) / 8;
  transfer->is_signed = *word == 'i';
  return transfer->size && !*end;
}

bool read_transfer(const char *words, struct register_transfer *transfer) {
  for (size_t length; *words; words += length + (words[length] == '_')) {
    char word[16] = "";
    length = strcspn(words, "_");
    if (length >= sizeof word)
      return false;
    memcpy(word, words, length);
    if (strcmp(word, "d16") == 0)
      transfer->half = true;
    else if (strcmp(word, "hi") == 0)
      transfer->high = true;
    else if (strcmp(word, "addtid") == 0)
      transfer->adds_lane = true;
    else if (strcmp(word, "lds") == 0)
      transfer->to_lds = true;
    else if (!read_size(word, transfer))
      return false;
  }
  return transfer->size;
}

bool take_cache_policy(struct instruction *instruction) {
  static const char others[][4] = {"slc", "dlc", "scc", "sc1", "nt"};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    take_modifier(instruction, others[i]);
  return take_modifier(instruction, "glc") || take_modifier(instruction, "sc0");
}

static struct step *emit_at(struct translation *translation, handler *run, const struct addressing *place,
                            unsigned size) {
  struct step *step = emit(translation, run);
  memcpy(step->sources, place->sources, sizeof step->sources);
  step->access.displacement = place->displacement;
  step->access.size = size;
  return step;
}

struct step *emit_access(struct translation *translation, handler *run, const struct addressing *place,
                         unsigned row, unsigned size, enum access_kind kind) {
  const bool is_watched = translation->checks_races && (place->space == LDS || place->space == FLAT);
  if (is_watched)
    emit_at(translation, opcode_named(place->space == LDS ? "log_lds_access" : "log_flat_access")->run, place,
            size)
        ->access.kind = kind;
  struct step *step = emit_at(translation, run, place, size);
  step->destination = row;
  if (is_watched && kind != PLAIN_READ)
    emit(translation, opcode_named("check_logged_write")->run);
  return step;
}

static void emit_whole(struct translation *translation, const struct addressing *place,
                       struct register_transfer transfer, unsigned row) {
  static const char *const tables[] = {[GLOBAL] = "flat_transfers",
                                       [FLAT] = "flat_transfers",
                                       [LDS] = "lds_transfers",
                                       [SCRATCH] = "scratch_transfers",
                                       [BUFFER] = "buffer_transfers"};
  emit_access(
      translation,
      opcode_named(tables[place->space])->variants[transfer_variant(transfer.direction, transfer.size)],
      place, row, transfer.size, transfer.direction == READ ? PLAIN_READ : PLAIN_WRITE);
}

// Registers with error correction are written whole, so a load of one half clears the other.
static void emit_loaded_half(struct translation *translation, unsigned row, struct source value, bool high) {
  if (!translation->target->has_sramecc)
    emit_field(translation, row, value, high ? 16 : 0, 16);
  else if (high)
    emit_named(translation, "v_lshlrev_b32", row, constant_source(16), value, NO_SOURCE);
  else
    emit_named(translation, "v_and_b32", row, constant_source(UINT16_MAX), value, NO_SOURCE);
}

void emit_transfer(struct translation *translation, const struct addressing *place,
                   struct register_transfer transfer, unsigned row) {
  if (transfer.direction == WRITE) {
    if (transfer.high)
      row = emit_value(translation, "v_lshrrev_b32", constant_source(16), row_source(row), NO_SOURCE).row;
    emit_whole(translation, place, transfer, row);
    return;
  }
  unsigned loaded = transfer.is_signed || transfer.half ? temporary_rows(translation, 1) : row;
  emit_whole(translation, place, transfer, loaded);
  struct source spare = constant_source(32 - 8 * transfer.size);
  if (transfer.is_signed)
    emit_named(translation, "signed_field", transfer.half ? loaded : row, row_source(loaded), spare, spare);
  if (transfer.half)
    emit_loaded_half(translation, row, row_source(loaded), transfer.high);
}

struct addressing emit_lds_row(struct translation *translation, int64_t displacement) {
  const struct source offsets = emit_value(translation, "v_mad_u32_u16", scalar_source(SCALAR_M0),
                                           constant_source(1), row_source(ROW_LANE_OFFSETS));
  return lds_place(offsets.row, displacement);
}
