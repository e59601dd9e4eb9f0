// Translates the global, flat, scratch and buffer instructions.
#include "accesses.h"

enum space { GLOBAL, FLAT, SCRATCH, BUFFER };

static struct source unless_off(struct translation *translation, unsigned index) {
  return strcmp(word_operand(translation, index), "off") == 0 ? NO_SOURCE
                                                              : source_operand(translation, index, U32);
}

// Flat instructions have the operands [result,] address, [data,] [base]. Buffer instructions have data,
// address, descriptor and offset.
static struct place take_place(struct translation *translation, enum space space, unsigned address_index) {
  struct instruction *instruction = &translation->instruction;
  struct place place = {"flat",
                        {unless_off(translation, address_index), NO_SOURCE, NO_SOURCE},
                        take_number(instruction, "offset", 0)};
  take_modifier(instruction, "glc");
  take_modifier(instruction, "slc");
  take_modifier(instruction, "scc");
  if (space != FLAT)
    place.sources[1] = unless_off(translation, instruction->operand_count - 1);
  if (space == SCRATCH) {
    place.space = "scratch";
  } else if (space == BUFFER) {
    place.space = "buffer";
    place.sources[2] = scalar_source(scalars_operand(translation, 2, 4));
    if (take_modifier(instruction, "idxen"))
      place.sources[1].row = place.sources[0].row++;
    if (!take_modifier(instruction, "offen"))
      place.sources[0].row = ROW_ZERO;
  } else if (place.sources[1].scalar == SCALAR_ZERO) {
    place.sources[1].row = rows_operand(translation, address_index, 2) + 1;
  }
  return place;
}

static bool read_transfer(const char *name, struct transfer *transfer) {
  static const struct {
    char name[8];
    unsigned size;
    bool is_signed;
  } sizes[] = {{"byte", 1, false},     {"ubyte", 1, false},   {"sbyte", 1, true},  {"short", 2, false},
               {"ushort", 2, false},   {"sshort", 2, true},   {"dword", 4, false}, {"dwordx2", 8, false},
               {"dwordx3", 12, false}, {"dwordx4", 16, false}};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    const char *suffix = after_prefix(name, sizes[i].name);
    transfer->size = sizes[i].size;
    transfer->is_signed = sizes[i].is_signed;
    if (suffix && read_half_suffix(suffix, transfer))
      return true;
  }
  return false;
}

static bool translate_transfer(struct translation *translation, const struct opcode *opcode) {
  struct transfer transfer = {.direction = opcode->traits};
  if (!read_transfer(translation->instruction.name + strlen(opcode->name) - 1, &transfer))
    return false;
  bool data_first = transfer.direction == READ || opcode->parameter == BUFFER;
  struct place place = take_place(translation, opcode->parameter, data_first);
  emit_transfer(translation, &place, transfer,
                rows_operand(translation, !data_first, rows_of_transfer(transfer)));
  translation->load_pending |= transfer.direction == READ && opcode->parameter <= FLAT;
  return true;
}

#define TRANSFERS(prefix, space)                                                                   \
  OPCODE(prefix "_load_*", .translate = translate_transfer, .traits = READ, .parameter = (space)); \
  OPCODE(prefix "_store_*", .translate = translate_transfer, .traits = WRITE, .parameter = (space))
TRANSFERS("global", GLOBAL);
TRANSFERS("flat", FLAT);
TRANSFERS("scratch", SCRATCH);
TRANSFERS("buffer", BUFFER);

// The handlers have the names of the LDS instructions.
static const struct opcode *atomic_named(const char *name) {
  static const char names[][2][12] = {
      {"swap", "wrxchg_b"}, {"cmpswap", "cmpst_b"}, {"add", "add_u"},  {"sub", "sub_u"}, {"smin", "min_i"},
      {"umin", "min_u"},    {"smax", "max_i"},      {"umax", "max_u"}, {"and", "and_b"}, {"or", "or_b"},
      {"xor", "xor_b"},     {"inc", "inc_u"},       {"dec", "dec_u"}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *suffix = after_prefix(name, names[i][0]);
    if (suffix && (!*suffix || strcmp(suffix, "_x2") == 0))
      return opcode_formatted("flat_%s%d", names[i][1], *suffix ? 64 : 32);
  }
  return opcode_formatted("flat_%s", name);
}

static bool translate_atomic(struct translation *translation, const struct opcode *row) {
  const char *name = translation->instruction.name + strlen(row->name) - 1;
  const struct opcode *opcode = atomic_named(name);
  if (!opcode)
    return false;
  bool returns = take_modifier(&translation->instruction, "glc"), buffer = row->parameter == BUFFER;
  bool compares = after_prefix(name, "cmpswap");
  unsigned rows = rows_of(opcode->result),
           data = rows_operand(translation, buffer ? 0 : returns + 1, rows << compares);
  unsigned result = !returns ? ROW_DISCARDED : buffer ? data : rows_operand(translation, 0, rows);
  struct place place = take_place(translation, row->parameter, buffer || returns);
  if (buffer) {
    unsigned addresses = temporary_rows(translation, 2);
    emit_access(translation, opcode_named("buffer_addresses"), &place, addresses)->flag_in = 4 * rows;
    place = (struct place){"flat", {row_source(addresses), row_source(addresses + 1)}, 0};
  }
  // The value to compare comes first for the handler, and second in the registers.
  place.sources[2] = row_source(compares ? data + rows : data);
  place.sources[2].constant = data;
  emit_access(translation, opcode, &place, result)->flag_in = buffer;
  return true;
}
OPCODE("global_atomic_*", .translate = translate_atomic, .parameter = GLOBAL);
OPCODE("flat_atomic_*", .translate = translate_atomic, .parameter = FLAT);
OPCODE("buffer_atomic_*", .translate = translate_atomic, .parameter = BUFFER);
