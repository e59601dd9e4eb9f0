#include "shim/python/lines.h"

enum { UNIT = 2 };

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
