#include "shim/python/constants.h"

#include "common/names.h"
#include "common/python_code.h"

enum { MAX_NAME = 64, MAX_NESTING = 8, MAX_SET_SLOTS = 128 };

static size_t length_of(struct python_reader *reader, uintptr_t tuple) {
  return python_word(reader, tuple + OBJECT_SIZE);
}

uintptr_t python_item(struct python_reader *reader, uintptr_t tuple, size_t index) {
  return index < length_of(reader, tuple)
             ? python_word(reader, tuple + reader->layout->object.tuple_items + index * sizeof tuple)
             : 0;
}

// From 3.12 on, the size holds the count of digits above three bits, of which two are 1 less the sign.
bool python_integer(struct python_reader *reader, uintptr_t object, int32_t *number) {
  if (!python_has_type(reader, object, "int") && !python_has_type(reader, object, "bool"))
    return false;
  intptr_t size = (intptr_t)length_of(reader, object);
  if (reader->layout->minor >= 12)
    size = (size >> 3) * (1 - (size & 3));
  *number = size == 1 || size == -1 ? (int32_t)size * python_int(reader, object + INTEGER_DIGITS) : 0;
  return size >= -1 && size <= 1;
}

int python_integers(struct python_reader *reader, uintptr_t object, int32_t numbers[PYTHON_MAX_NUMBERS]) {
  bool is_set = python_has_type(reader, object, "frozenset");
  if (!is_set && !python_has_type(reader, object, "tuple"))
    return 0;
  size_t slots = is_set ? python_word(reader, object + SET_MASK) + 1 : length_of(reader, object);
  int count = 0;
  for (size_t i = 0; i < slots; i++) {
    uintptr_t member =
        is_set ? python_word(reader, python_word(reader, object + SET_TABLE) + 2 * i * sizeof member)
               : python_item(reader, object, i);
    if (slots > MAX_SET_SLOTS ||
        (member && (count == PYTHON_MAX_NUMBERS || !python_integer(reader, member, &numbers[count++]))))
      return 0;
  }
  return count;
}

// Whatever the case of its letters, and its underscores.
static bool ends_in_words(const char *name, const char *letters) {
  const char *at = name + strlen(name);
  for (const char *letter = letters + strlen(letters); letter > letters;)
    if (at == name || (*--at != '_' && (*at | ' ') != *--letter))
      return false;
  return true;
}

struct python_name python_name(struct python_reader *reader, uintptr_t text) {
  char name[MAX_NAME];
  python_copy_text(reader, text, name, sizeof name);
  struct python_name found = {ends_in_words(name, "getlasterror")      ? PYTHON_NAMES_READ
                              : ends_in_words(name, "peekatlasterror") ? PYTHON_NAMES_PEEK
                                                                       : 0,
                              .is_underscore = !strcmp(name, "_")};
  for (const struct api_names *const *api = all_apis; *api; api++)
    for (size_t i = 0; i < (*api)->error_count && !strncmp(name, (*api)->prefix, strlen((*api)->prefix)); i++)
      if (!strcmp(name, (*api)->errors[i].name))
        return (struct python_name){.is_error_code = true, .error_code = (*api)->errors[i].code};
  return found;
}

// Names are interned, so equal ones are one object.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static bool code_names(struct python_reader *reader, uintptr_t code, uintptr_t name, int depth) {
  uintptr_t names = python_word(reader, code + reader->layout->code.names), item = 0;
  uintptr_t constants = python_word(reader, code + reader->layout->code.constants);
  for (size_t i = 0; depth && (item = python_item(reader, names, i)); i++)
    if (item == name)
      return true;
  for (size_t i = 0; (item = python_item(reader, constants, i)); i++)
    if (python_has_type(reader, item, "code") &&
        (depth == MAX_NESTING || code_names(reader, item, name, depth + 1)))
      return true;
  return false;
}

bool python_inner_code_names(struct python_reader *reader, uintptr_t code, uintptr_t name) {
  return code_names(reader, code, name, 0);
}
