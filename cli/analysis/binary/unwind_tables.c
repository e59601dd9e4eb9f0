#include "cli/analysis/binary/unwind_tables.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

// Searches .eh_frame_hdr, in the one encoding that linkers write. libdw does not tell a function's extent.
static struct extent find_function(const struct binary *binary, uint64_t address, uint64_t *entry) {
  static const uint8_t format[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                   DW_EH_PE_datarel | DW_EH_PE_sdata4};
  struct {
    uint8_t format[sizeof format];
    int32_t frames;
    uint32_t count;
  } header;
  struct {
    int32_t start, description;
  } row;
  struct {
    uint32_t length, common, start, size;
  } description;

  uint64_t table = binary_segment(binary, PT_GNU_EH_FRAME).p_vaddr;
  size_t size = 0;
  const uint8_t *bytes = binary_bytes(binary, table, &size);
  if (size < sizeof header || memcmp(bytes, format, sizeof format) != 0)
    return (struct extent){0};
  memcpy(&header, bytes, sizeof header);
  const uint8_t *rows = bytes + sizeof header;
  size_t low = 0; // ends after the last row that starts at or below the address
  for (size_t high = MIN(header.count, (size - sizeof header) / sizeof row); low < high;) {
    size_t middle = low + (high - low) / 2;
    memcpy(&row, rows + middle * sizeof row, sizeof row);
    if (address < table + row.start)
      high = middle;
    else
      low = middle + 1;
  }
  if (!low)
    return (struct extent){0};
  memcpy(&row, rows + (low - 1) * sizeof row, sizeof row);
  *entry = table + row.description;
  bool is_within = binary_read(binary, table + row.description, &description, sizeof description) &&
                   address - (table + row.start) < description.size;
  return is_within ? (struct extent){table + row.start, table + row.start + description.size}
                   : (struct extent){0};
}

struct extent binary_function_at(const struct binary *binary, uint64_t address) {
  return find_function(binary, address, &(uint64_t){0});
}

struct cfa binary_cfa_at(const struct binary *binary, uint64_t address) {
  enum { DWARF_RBP = 6, DWARF_RSP = 7 };
  Dwarf_Frame *frame = NULL;
  Dwarf_Op *cfa = NULL;
  size_t count = 0;
  struct cfa found = {0};
  if (!dwarf_cfi_addrframe(binary->call_frames, address, &frame) && !dwarf_frame_cfa(frame, &cfa, &count) &&
      count == 1 && cfa->atom == DW_OP_bregx)
    found = (struct cfa){cfa->number == DWARF_RBP || cfa->number == DWARF_RSP, cfa->number == DWARF_RBP,
                         (int64_t)cfa->number2};
  free(frame);
  return found;
}

// libdw does not read the tables of C++ exceptions. Beyond the file, a cursor reads zeros.
struct table_cursor {
  const struct binary *binary;
  uint64_t at;
};

static uint64_t next_fixed(struct table_cursor *cursor, size_t size) {
  uint64_t number = 0;
  binary_read(cursor->binary, cursor->at, &number, size);
  cursor->at += size;
  return number;
}

static uint64_t next_leb128(struct table_cursor *cursor, bool is_signed) {
  uint64_t number = 0, byte = 0x80;
  unsigned shift = 0;
  for (; byte & 0x80 && shift < 63; shift += 7)
    number |= ((byte = next_fixed(cursor, 1)) & 0x7f) << shift;
  return is_signed && byte & 0x40 ? number | UINT64_MAX << shift : number;
}

static size_t size_of_encoding(unsigned encoding) {
  return (encoding & 7) == DW_EH_PE_udata4 ? 4 : (encoding & 7) == DW_EH_PE_udata2 ? 2 : 8;
}

static uint64_t next_encoded(struct table_cursor *cursor, unsigned encoding) {
  uint64_t place = cursor->at;
  uint64_t number = (encoding & 7) == DW_EH_PE_uleb128 ? next_leb128(cursor, encoding & DW_EH_PE_signed)
                                                       : next_fixed(cursor, size_of_encoding(encoding));
  if ((encoding & 0xf) == DW_EH_PE_sdata4)
    number = (int32_t)number;
  return number && (encoding & 0x70) == DW_EH_PE_pcrel ? place + number : number;
}

// The address of the function's language-specific data, from its entry and the common one; 0 if it has none.
static uint64_t find_exception_table(const struct binary *binary, uint64_t entry) {
  struct table_cursor own = {binary, entry + 4};
  struct table_cursor common = {binary, entry + 4 - next_fixed(&own, 4) + 9};
  const char *augmentation = binary_text_at(binary, common.at);
  if (!augmentation || !g_str_has_prefix(augmentation, "zPL"))
    return 0;
  common.at += strlen(augmentation) + 1;
  for (int i = 0; i < 4; i++) // two alignments, a register and a length
    next_leb128(&common, false);
  next_encoded(&common, next_fixed(&common, 1)); // the personality
  own.at += 8;                                   // the function's extent
  next_leb128(&own, false);
  return next_encoded(&own, next_fixed(&common, 1));
}

static void read_clauses(struct table_cursor cursor, uint64_t types, unsigned encoding,
                         struct landing_pad *pad) {
  for (int i = 0; i < MAX_CATCH_CLAUSES; i++) {
    int64_t selector = (int64_t)next_leb128(&cursor, true);
    struct table_cursor type = {cursor.binary, types - selector * size_of_encoding(encoding)};
    if (selector > 0)
      pad->clauses[pad->clause_count++] =
          (struct catch_clause){selector, next_encoded(&type, encoding), encoding & DW_EH_PE_indirect};
    uint64_t here = cursor.at, step = next_leb128(&cursor, true);
    if (!step)
      break;
    cursor.at = here + step;
  }
}

GArray *binary_landing_pads(const struct binary *binary, uint64_t address) {
  uint64_t entry = 0;
  struct extent function = find_function(binary, address, &entry);
  struct table_cursor cursor = {binary, function.end ? find_exception_table(binary, entry) : 0};
  if (!cursor.at)
    return NULL;
  GArray *found = g_array_new(false, false, sizeof(struct landing_pad));
  unsigned encoding = next_fixed(&cursor, 1);
  uint64_t pads = encoding == DW_EH_PE_omit ? function.start : next_encoded(&cursor, encoding);
  unsigned type_encoding = next_fixed(&cursor, 1);
  uint64_t types = type_encoding == DW_EH_PE_omit ? 0 : next_leb128(&cursor, false);
  types += cursor.at;
  encoding = next_fixed(&cursor, 1);
  size_t size = next_leb128(&cursor, false), in_file = 0;
  binary_bytes(binary, cursor.at, &in_file);
  for (uint64_t actions = cursor.at + MIN(size, in_file); cursor.at < actions;) {
    uint64_t start = function.start + next_encoded(&cursor, encoding);
    uint64_t length = next_encoded(&cursor, encoding), offset = next_encoded(&cursor, encoding);
    uint64_t action = next_leb128(&cursor, false);
    struct landing_pad pad = {{start, start + length}, .address = offset ? pads + offset : 0};
    if (action)
      read_clauses((struct table_cursor){binary, actions + action - 1}, types, type_encoding, &pad);
    g_array_append_val(found, pad);
  }
  return found;
}
