// Translates the instructions that access LDS.
#include "atomics.h"

#include <stdio.h>

static bool translate_single(struct translation *translation, const struct opcode *opcode) {
  struct register_transfer transfer = {.direction = opcode->traits};
  if (!read_transfer(name_after(translation, opcode), &transfer))
    return false;
  const bool reads = transfer.direction == READ;
  const int64_t displacement = take_number(&translation->instruction, "offset", 0);
  const struct addressing place = transfer.adds_lane
                                      ? emit_lds_row(translation, displacement)
                                      : lds_place(rows_operand(translation, reads, 1), displacement);
  emit_transfer(translation, &place, transfer,
                rows_operand(translation, !reads && !transfer.adds_lane, rows_of_transfer(transfer)));
  return true;
}
OPCODE("ds_read_*", .translate = translate_single, .traits = READ);
OPCODE("ds_write_*", .translate = translate_single, .traits = WRITE);

// Two elements, whose offsets count in as many elements as the parameter says.
static bool translate_double(struct translation *translation, const struct opcode *opcode) {
  struct register_transfer transfer = {.direction = opcode->traits};
  if (!read_transfer(name_after(translation, opcode), &transfer))
    return false;
  bool reads = transfer.direction == READ;
  unsigned rows = rows_of_transfer(transfer), unit = transfer.size * opcode->parameter;
  unsigned address = rows_operand(translation, reads, 1);
  unsigned first = reads ? rows_operand(translation, 0, 2 * rows) : rows_operand(translation, 1, rows);
  unsigned second = reads ? first + rows : rows_operand(translation, 2, rows);
  struct addressing places[] = {
      lds_place(address, unit * take_number(&translation->instruction, "offset0", 0)),
      lds_place(address, unit * take_number(&translation->instruction, "offset1", 0))};
  if (second == first + rows && places[1].displacement == places[0].displacement + (int32_t)transfer.size) {
    transfer.size *= 2;
    emit_transfer(translation, &places[0], transfer, first);
    return true;
  }
  // A read that overwrites the address goes last. Of two writes to one place, only the first is made.
  bool backward = reads && address - first < rows;
  emit_transfer(translation, &places[backward], transfer, backward ? second : first);
  if (reads || places[0].displacement != places[1].displacement)
    emit_transfer(translation, &places[!backward], transfer, backward ? first : second);
  return true;
}
OPCODE("ds_read2_*", .translate = translate_double, .traits = READ, .parameter = 1);
OPCODE("ds_write2_*", .translate = translate_double, .traits = WRITE, .parameter = 1);
OPCODE("ds_read2st64_*", .translate = translate_double, .traits = READ, .parameter = 64);
OPCODE("ds_write2st64_*", .translate = translate_double, .traits = WRITE, .parameter = 64);

static bool translate_atomic(struct translation *translation, const struct opcode *row) {
  struct instruction *instruction = &translation->instruction;
  const char *name = name_after(translation, row), *returning = strstr(name, "_rtn_");
  char plain[sizeof instruction->name];
  if (returning)
    snprintf(plain, sizeof plain, "%.*s%s", (int)(returning - name), name, returning + strlen("_rtn"));
  const struct atomic atomic = atomic_named(returning ? plain : name);
  if (atomic.operation < 0)
    return false;
  unsigned next = 0;
  const unsigned result = returning ? rows_operand(translation, next++, atomic.rows) : ROW_DISCARDED;
  const struct addressing place =
      lds_place(rows_operand(translation, next++, 1), take_number(instruction, "offset", 0));
  const unsigned operands[] = {rows_operand(translation, next, atomic.rows),
                               rows_operand(translation, instruction->operand_count - 1, atomic.rows)};
  const bool compared_first = after_prefix(name, "cmpst_"); // RDNA3's cmpstore has them as the others do
  emit_atomic(translation, atomic, place, result, operands[compared_first], operands[!compared_first]);
  return true;
}
OPCODE("ds_*", .translate = translate_atomic);
