// Translates the global, flat, scratch and buffer instructions. The operands of the first three are [result,]
// address, [data,] and but for flat a base. Those of the last are data, address, descriptor and offset.
#include "atomics.h"

static struct source unless_off(struct translation *translation, unsigned index) {
  return strcmp(word_operand(translation, index), "off") == 0 ? NO_SOURCE
                                                              : source_operand(translation, index, U32);
}

static struct addressing take_place(struct translation *translation, enum space space,
                                    unsigned address_index) {
  struct instruction *instruction = &translation->instruction;
  struct addressing place = {space,
                             {unless_off(translation, address_index), NO_SOURCE, NO_SOURCE},
                             (int32_t)take_number(instruction, "offset", 0)};
  take_cache_policy(instruction);
  if (space != FLAT)
    place.sources[1] = unless_off(translation, instruction->operand_count - 1);
  if (space == BUFFER) {
    place.sources[2] = scalar_source(scalars_operand(translation, instruction->operand_count - 2, 4));
    if (take_modifier(instruction, "idxen"))
      place.sources[1].row = place.sources[0].row++;
    if (!take_modifier(instruction, "offen"))
      place.sources[0].row = ROW_ZERO;
  } else if (space != SCRATCH && place.sources[1].scalar == SCALAR_ZERO) {
    place.sources[1].row = rows_operand(translation, address_index, 2) + 1;
  }
  return place;
}

// Each lane's value takes a word of the LDS. Only some releases of LLVM name a register for it.
static void emit_load_to_lds(struct translation *translation, enum space space,
                             struct register_transfer transfer) {
  const struct addressing place =
      take_place(translation, space, translation->instruction.operand_count - (space == BUFFER ? 3 : 2));
  const unsigned loaded = temporary_rows(translation, 1);
  emit_transfer(translation, &place, transfer, loaded);
  const struct addressing row = emit_lds_row(translation, place.displacement);
  emit_transfer(translation, &row, (struct register_transfer){.direction = WRITE, .size = 4}, loaded);
  translation->refused |= transfer.size > 4 || transfer.direction != READ;
}

// These have only data and a base.
static void emit_transfer_by_lane(struct translation *translation, struct register_transfer transfer) {
  const struct addressing place = {
      GLOBAL,
      {row_source(ROW_LANE_OFFSETS), scalar_source(scalars_operand(translation, 1, 2)), NO_SOURCE},
      (int32_t)take_number(&translation->instruction, "offset", 0)};
  take_cache_policy(&translation->instruction);
  emit_transfer(translation, &place, transfer, rows_operand(translation, 0, 1));
}

static bool translate_transfer(struct translation *translation, const struct opcode *opcode) {
  const enum space space = opcode->parameter;
  struct register_transfer transfer = {.direction = opcode->traits,
                                       .to_lds = take_modifier(&translation->instruction, "lds")};
  if (!read_transfer(name_after(translation, opcode), &transfer))
    return false;
  translation->load_pending |= transfer.direction == READ && space <= FLAT;
  if (transfer.to_lds) {
    emit_load_to_lds(translation, space, transfer);
  } else if (transfer.adds_lane) {
    emit_transfer_by_lane(translation, transfer);
  } else {
    const bool data_first = transfer.direction == READ || space == BUFFER;
    const struct addressing place = take_place(translation, space, data_first);
    emit_transfer(translation, &place, transfer,
                  rows_operand(translation, !data_first, rows_of_transfer(transfer)));
  }
  return true;
}

#define TRANSFERS(prefix, space)                                                                   \
  OPCODE(prefix "_load_*", .translate = translate_transfer, .traits = READ, .parameter = (space)); \
  OPCODE(prefix "_store_*", .translate = translate_transfer, .traits = WRITE, .parameter = (space))
TRANSFERS("global", GLOBAL);
TRANSFERS("flat", FLAT);
TRANSFERS("scratch", SCRATCH);
TRANSFERS("buffer", BUFFER);

// It is a global atomic in the lanes that are in range. The others get 0, in place of their data.
static void emit_buffer_atomic(struct translation *translation, struct atomic atomic, bool returns) {
  const unsigned data = rows_operand(translation, 0, atomic.rows << atomic.compares);
  const unsigned addresses = temporary_rows(translation, 2), old = temporary_rows(translation, 2);
  const struct addressing place = take_place(translation, BUFFER, 1);
  emit_access(translation, opcode_named("buffer_addresses")->run, &place, addresses, 4 * atomic.rows, ATOMIC)
      ->flag_out = SCALAR_TEMPORARY;
  emit_lanes_begin(translation, scalar_source(SCALAR_TEMPORARY));
  emit_atomic(translation, atomic,
              (struct addressing){GLOBAL, {row_source(addresses), row_source(addresses + 1)}, 0}, old, data,
              atomic.compares ? data + atomic.rows : data);
  emit_lanes_end(translation);
  for (unsigned i = 0; returns && i < atomic.rows; i++)
    emit_named(translation, "v_cndmask_b32", data + i, NO_SOURCE, row_source(old + i), NO_SOURCE)->flag_in =
        SCALAR_TEMPORARY;
}

static bool translate_atomic(struct translation *translation, const struct opcode *row) {
  const struct atomic atomic = atomic_named(name_after(translation, row));
  const bool returns = take_cache_policy(&translation->instruction);
  if (atomic.operation < 0)
    return false;
  if (row->parameter == BUFFER) {
    emit_buffer_atomic(translation, atomic, returns);
    return true;
  }
  const unsigned data = rows_operand(translation, returns + 1, atomic.rows << atomic.compares);
  emit_atomic(translation, atomic, take_place(translation, row->parameter, returns),
              returns ? rows_operand(translation, 0, atomic.rows) : ROW_DISCARDED, data,
              atomic.compares ? data + atomic.rows : data);
  return true;
}
OPCODE("global_atomic_*", .translate = translate_atomic, .parameter = GLOBAL);
OPCODE("flat_atomic_*", .translate = translate_atomic, .parameter = FLAT);
OPCODE("buffer_atomic_*", .translate = translate_atomic, .parameter = BUFFER);
