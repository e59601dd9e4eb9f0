// Writing text without harm: no signal, no stdio, no cancellation, and errno stays as it is.
#pragma once

#include <stddef.h>

void say_initialise(void);

// One write. Returns 0 or an errno.
int say_to(int file, const char *text, size_t length);
void say_to_stderr(const char *text, size_t length);

// Prints "hiperr: " and the text as one line on stderr.
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

// As strerror, untranslated.
const char *say_reason(int error);
