#include "shim/python/bytecode.h"

#include <string.h>
#include <unistd.h>

#include "common/python_flags.h"

enum { UNIT = 2, MAX_VALUES_SEARCHED = 32 };

// 3.10: pairs of a length in bytes and a step in lines.
static uint32_t line_in_pairs(struct python_stream *table, uint32_t line, int64_t position) {
  enum { NO_LINE = -128 };
  for (int32_t length; (length = python_next(table)) >= 0;) {
    int8_t step = (int8_t)python_next(table);
    line += step == NO_LINE ? 0 : step;
    if ((position -= length / UNIT) < 0)
      return step == NO_LINE ? 0 : line;
  }
  return 0;
}

// Six bits a byte, the lowest first. The lowest bit of all is the sign.
static uint32_t next_step(struct python_stream *table) {
  uint32_t value = 0;
  for (int32_t shift = 0, byte = 64; byte > 0 && byte & 64 && shift < 32; shift += 6) {
    byte = python_next(table);
    value |= (uint32_t)(byte & 63) << shift;
  }
  return value & 1 ? -(value >> 1) : value >> 1;
}

// From 3.11 on: only the first byte of an entry has its top bit set. It holds the form and the length.
static uint32_t line_in_locations(struct python_stream *table, uint32_t line, int64_t position) {
  enum { SAME_LINE = 10, NO_COLUMNS = 13, NO_LINE = 15 };
  for (int32_t byte; (byte = python_next(table)) >= 0;) {
    if (!(byte & 128))
      continue;
    int form = byte >> 3 & 15;
    if (form > SAME_LINE && form < NO_LINE)
      line += form < NO_COLUMNS ? (uint32_t)(form - SAME_LINE) : next_step(table);
    if ((position -= (byte & 7) + 1) < 0)
      return form == NO_LINE ? 0 : line;
  }
  return 0;
}

uint32_t python_line(struct python_reader *reader, const struct python_place *place) {
  const struct python_layout *layout = reader->layout;
  uintptr_t lines = python_word(reader, place->code + layout->code.lines);
  struct python_stream table = {.reader = reader, .rest = python_bytes(reader, lines)};
  uint32_t first = python_int(reader, place->code + layout->code.first_line);
  return (layout->minor == 10 ? line_in_pairs : line_in_locations)(&table, first, place->position);
}

struct instruction {
  uint8_t opcode, argument;
};

// Another thread may specialise an instruction meanwhile, which leaves its length and its meaning.
static struct instruction instruction_at(struct python_reader *reader, uintptr_t code, size_t position) {
  uintptr_t start = code + reader->layout->code.instructions;
  struct python_data all =
      reader->layout->minor == 10
          ? python_bytes(reader, python_word(reader, start))
          : (struct python_data){start, python_word(reader, code + OBJECT_SIZE) * UNIT, 1};
  struct instruction instruction = {0};
  if (position * UNIT < all.size)
    python_read(reader, all.start + position * UNIT, &instruction, sizeof instruction);
  return instruction;
}

// 0 if the frame is at some other instruction, such as an operator that an extension defines.
static size_t length_of_call(struct python_reader *reader, const struct python_place *place) {
  if (place->is_past_call)
    return 1;
  uint8_t opcode = instruction_at(reader, place->code, place->position).opcode;
  for (const struct python_call *call = reader->layout->opcodes.calls; call->length; call++)
    if (call->first <= opcode && opcode <= call->last)
      return call->length;
  return 0;
}

static bool is_one_of(struct instruction instruction, const uint8_t *opcodes) {
  return instruction.opcode && strchr((const char *)opcodes, instruction.opcode);
}

static bool is_underscore(struct python_reader *reader, uintptr_t names_field, size_t index) {
  uintptr_t names = python_word(reader, names_field) + reader->layout->object.tuple_items;
  struct python_data name = python_text(reader, python_word(reader, names + index * sizeof names));
  return name.size == 1 && python_byte(reader, name.start) == '_';
}

uint32_t python_fate_of_value(struct python_reader *reader, const struct python_place *place) {
  const struct python_layout *layout = reader->layout;
  size_t length = length_of_call(reader, place);
  if (!length)
    return 0;
  struct instruction next = instruction_at(reader, place->code, place->position + length);
  uintptr_t names = place->code + layout->code.names, locals = place->code + layout->code.local_names;
  if (is_one_of(next, layout->opcodes.pops) ||
      (is_one_of(next, layout->opcodes.stores_name) && is_underscore(reader, names, next.argument)) ||
      (is_one_of(next, layout->opcodes.stores_local) && is_underscore(reader, locals, next.argument)) ||
      (is_one_of(next, layout->opcodes.stores_two_locals) &&
       is_underscore(reader, locals, next.argument >> 4)))
    return PYTHON_DROPS;
  return is_one_of(next, layout->opcodes.returns) ? PYTHON_RETURNS : 0;
}

// The function lies near the bottom of the frame's values. What lies above them is stale, so the kernel
// reads.
bool python_calls_errcheck(const struct python_layout *layout, const struct python_place *place) {
  struct python_reader reader = {.layout = layout, .pid = getpid()};
  uintptr_t values = layout->frame.values
                         ? python_word(&reader, place->frame + layout->frame.values)
                         : place->frame + layout->frame.locals +
                               python_int(&reader, place->code + layout->code.local_count) * sizeof values;
  int32_t count = python_int(&reader, place->code + layout->code.stack_size);
  for (int32_t i = 0; i < count && i < MAX_VALUES_SEARCHED; i++) {
    reader.failed = false;
    uintptr_t value = python_reference(&reader, values + i * sizeof values);
    if (python_has_type(&reader, value, "_FuncPtr") || python_has_type(&reader, value, "CFunctionType"))
      return python_word(&reader, value + CTYPES_ERRCHECK);
  }
  return false;
}
