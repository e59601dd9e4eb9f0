#include "metadata.h"

// One value. HIP has parsed the note before, so it is whole.
struct value {
  enum { NUMBER, TEXT, ARRAY, MAP } type;
  uint64_t number;     // or how many bytes, elements or pairs there are
  const uint8_t *rest; // what follows the value's header
};

static struct value with_header(int type, const uint8_t *at, int bytes) {
  struct value value = {type, 0, at + 1 + bytes};
  for (int i = 1; i <= bytes; i++)
    value.number = value.number << 8 | at[i];
  return value;
}

// LLVM writes no binary data and no extensions. Nil, booleans and negative numbers pass as numbers.
static struct value value_at(const uint8_t *at) {
  switch (*at) {
  case 0x80 ... 0x8f: return (struct value){MAP, *at & 0xf, at + 1};
  case 0x90 ... 0x9f: return (struct value){ARRAY, *at & 0xf, at + 1};
  case 0xa0 ... 0xbf: return (struct value){TEXT, *at & 0x1f, at + 1};
  case 0xca ... 0xd3: return with_header(NUMBER, at, 1 << (*at & 3));
  case 0xd9 ... 0xdb: return with_header(TEXT, at, 1 << (*at - 0xd9));
  case 0xdc ... 0xdd: return with_header(ARRAY, at, 2 << (*at - 0xdc));
  case 0xde ... 0xdf: return with_header(MAP, at, 2 << (*at - 0xde));
  default: return (struct value){NUMBER, *at, at + 1};
  }
}

static const uint8_t *after(const uint8_t *at) {
  for (uint64_t left = 1; left; left--) {
    struct value value = value_at(at);
    at = value.rest + (value.type == TEXT ? value.number : 0);
    left += value.type == MAP ? 2 * value.number : value.type == ARRAY ? value.number : 0;
  }
  return at;
}

static bool starts_with(struct value value, const char *text) {
  return value.type == TEXT && value.number >= strlen(text) && memcmp(value.rest, text, strlen(text)) == 0;
}

static bool equals(struct value value, const char *text) {
  return value.number == strlen(text) && starts_with(value, text);
}

// The number 0 if the map has no such key.
static struct value member(const uint8_t *map, const char *key) {
  const uint8_t *at = value_at(map).rest;
  for (uint64_t left = value_at(map).number; left; left--, at = after(after(at)))
    if (equals(value_at(at), key))
      return value_at(after(at));
  return (struct value){.type = NUMBER};
}

static char type_letter(const uint8_t *argument) {
  struct value kind = member(argument, ".value_kind");
  if (!equals(kind, "by_value"))
    return equals(kind, "global_buffer") ? 'p' : '?';
  switch (member(argument, ".size").number) {
  case 4: return '4';
  case 8: return '8';
  case 32: return 'v';
  default: return '?';
  }
}

static bool list_arguments(struct value arguments, struct argument_list *list) {
  const uint8_t *argument = arguments.rest;
  *list = (struct argument_list){0};
  for (uint64_t i = 0; i < arguments.number; i++, argument = after(argument)) {
    if (starts_with(member(argument, ".value_kind"), "hidden_"))
      break;
    if (i == MAX_ARGUMENTS)
      return false;
    list->types[i] = type_letter(argument);
    list->offsets[i] = member(argument, ".offset").number;
  }
  return true;
}

bool metadata_arguments(const struct image *image, const char *symbol, struct argument_list *list) {
  struct value kernels =
      image->metadata ? member(image->metadata, "amdhsa.kernels") : (struct value){.type = NUMBER};
  const uint8_t *kernel = kernels.rest;
  for (uint64_t left = kernels.number; left; left--, kernel = after(kernel))
    if (equals(member(kernel, ".symbol"), symbol))
      return list_arguments(member(kernel, ".args"), list);
  return false;
}
