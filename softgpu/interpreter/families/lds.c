// Translates the instructions that access LDS.
#include "accesses.h"

#include <stdlib.h>

static struct place lds_place(unsigned row, uint32_t offset) {
  return (struct place){"lds", {row_source(row), NO_SOURCE, NO_SOURCE}, offset};
}

// The name goes on as in "u8_d16_hi" or "b128".
static struct transfer read_transfer(struct translation *translation, const struct opcode *opcode) {
  const char *type = translation->instruction.name + strlen(opcode->name) - 1;
  char *suffix;
  struct transfer transfer = {opcode->traits, strtoul(type + 1, &suffix, 10) / 8, *type == 'i', false, false};
  translation->refused |= !read_half_suffix(suffix, &transfer);
  return transfer;
}

static bool translate_single(struct translation *translation, const struct opcode *opcode) {
  struct transfer transfer = read_transfer(translation, opcode);
  bool reads = transfer.direction == READ;
  struct place place =
      lds_place(rows_operand(translation, reads, 1), take_number(&translation->instruction, "offset", 0));
  emit_transfer(translation, &place, transfer, rows_operand(translation, !reads, rows_of_transfer(transfer)));
  return true;
}
OPCODE("ds_read_*", .translate = translate_single, .traits = READ);
OPCODE("ds_write_*", .translate = translate_single, .traits = WRITE);

// Two elements, whose offsets count in as many elements as the parameter says.
static bool translate_double(struct translation *translation, const struct opcode *opcode) {
  struct transfer transfer = read_transfer(translation, opcode);
  bool reads = transfer.direction == READ;
  unsigned rows = rows_of_transfer(transfer), unit = transfer.size * opcode->parameter;
  unsigned address = rows_operand(translation, reads, 1);
  unsigned first = reads ? rows_operand(translation, 0, 2 * rows) : rows_operand(translation, 1, rows);
  unsigned second = reads ? first + rows : rows_operand(translation, 2, rows);
  struct place places[] = {lds_place(address, unit * take_number(&translation->instruction, "offset0", 0)),
                           lds_place(address, unit * take_number(&translation->instruction, "offset1", 0))};
  if (second == first + rows && places[1].offset == places[0].offset + transfer.size) {
    transfer.size *= 2;
    emit_transfer(translation, &places[0], transfer, first);
    return true;
  }
  // A read that overwrites the address goes last.
  bool backward = reads && address - first < rows;
  emit_transfer(translation, &places[backward], transfer, backward ? second : first);
  emit_transfer(translation, &places[!backward], transfer, backward ? first : second);
  return true;
}
OPCODE("ds_read2_*", .translate = translate_double, .traits = READ, .parameter = 1);
OPCODE("ds_write2_*", .translate = translate_double, .traits = WRITE, .parameter = 1);
OPCODE("ds_read2st64_*", .translate = translate_double, .traits = READ, .parameter = 64);
OPCODE("ds_write2st64_*", .translate = translate_double, .traits = WRITE, .parameter = 64);

static bool translate_atomic(struct translation *translation, const struct opcode *row) {
  (void)row;
  struct instruction *instruction = &translation->instruction;
  const char *name = after_prefix(instruction->name, "ds_"), *returning = strstr(name, "_rtn_");
  const struct opcode *opcode =
      returning ? opcode_formatted("lds_%.*s%s", (int)(returning - name), name, returning + strlen("_rtn"))
                : opcode_formatted("lds_%s", name);
  if (!opcode)
    return false;
  unsigned rows = rows_of(opcode->result), next = 0;
  unsigned result = returning ? rows_operand(translation, next++, rows) : ROW_DISCARDED;
  unsigned address = rows_operand(translation, next++, 1);
  struct place place = lds_place(address, take_number(instruction, "offset", 0));
  place.sources[2] = row_source(rows_operand(translation, next, rows));
  place.sources[2].constant = rows_operand(translation, instruction->operand_count - 1, rows);
  return emit_access(translation, opcode, &place, result);
}
OPCODE("ds_*", .translate = translate_atomic);
