// The variables that a program may set for hiperr to see while it runs. getenv races with another thread's
// setenv, so the library keeps copies, and is told of each change.
#pragma once

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum variable { VARIABLE_TEST, VARIABLE_PREVIEW, VARIABLE_BLOCKING, VARIABLE_SERIALIZE, VARIABLE_COUNT };

void environment_initialise(void);

// The name ends at a '=' or a NUL, and NULL stands for all. A NULL value unsets.
void environment_note_change(const char *name, const char *value, bool overwrites);

// A hash of the value; 0 if it is unset.
uint64_t environment_stamp(enum variable variable);

// The value, cut to the size; empty if it is unset.
void environment_copy(enum variable variable, char *value, size_t size);

// The value as a decimal number; 0 if it is none.
uint64_t environment_number(enum variable variable);

// In any other locale, the C library reads the environment and loads files to compare or translate text.
static inline locale_t plain_locale(void) {
  return newlocale(LC_ALL_MASK, "C", NULL); // a static object
}
