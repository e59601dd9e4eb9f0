// The constants and names of a code object.
#pragma once

#include "shim/python/objects.h"

enum { PYTHON_MAX_NUMBERS = 16 };

// 0 if the tuple is shorter.
uintptr_t python_item(struct python_reader *reader, uintptr_t tuple, size_t index);

// False unless it is an int of at most 30 bits, or a bool.
bool python_integer(struct python_reader *reader, uintptr_t object, int32_t *number);
// The count of a tuple's or a frozenset's members; 0 unless they are a few such integers.
int python_integers(struct python_reader *reader, uintptr_t object, int32_t numbers[PYTHON_MAX_NUMBERS]);

struct python_name {
  int detail; // PYTHON_NAMES_READ, PYTHON_NAMES_PEEK or 0
  bool is_underscore, is_error_code;
  int error_code;
};
struct python_name python_name(struct python_reader *reader, uintptr_t text);

// Whether a function or a class within the code has this name among its own. True in doubt.
bool python_inner_code_names(struct python_reader *reader, uintptr_t code, uintptr_t name);
