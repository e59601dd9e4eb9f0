#include "accesses.h"

#include "modifiers.h"

struct step *emit_access(struct translation *translation, const struct opcode *opcode,
                         const struct place *place, unsigned row) {
  struct step *step =
      emit_opcode(translation, opcode, row, place->sources[0], place->sources[1], place->sources[2]);
  step->parameter = place->offset;
  return step;
}

void emit_transfer(struct translation *translation, const struct place *place, struct transfer transfer,
                   unsigned row) {
  const struct opcode *opcode = opcode_formatted(
      "%s_%s_%u", place->space, transfer.direction == READ ? "load" : "store", transfer.size);
  if (transfer.direction == WRITE) {
    if (transfer.high)
      row = emit_value(translation, "v_lshrrev_b32", constant_source(16), row_source(row), NO_SOURCE).row;
    emit_access(translation, opcode, place, row);
    return;
  }
  unsigned loaded = transfer.is_signed || transfer.half ? temporary_rows(translation, 1) : row;
  emit_access(translation, opcode, place, loaded);
  struct source spare = constant_source(32 - 8 * transfer.size);
  if (transfer.is_signed)
    emit_named(translation, "signed_field", transfer.half ? loaded : row, row_source(loaded), spare, spare);
  if (transfer.half)
    emit_half(translation, row, row_source(loaded), transfer.high);
}

bool read_half_suffix(const char *suffix, struct transfer *transfer) {
  transfer->high = strcmp(suffix, "_d16_hi") == 0;
  transfer->half = transfer->high || strcmp(suffix, "_d16") == 0;
  return transfer->half || !*suffix;
}
