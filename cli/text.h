// Text on its way to a person.
#pragma once

#include <stdint.h>

// A copy in which control characters and invalid UTF-8 are spelled out, for a terminal or XML.
char *printable(const char *text);

const char *file_name(const char *path);

// "s", unless there is just one.
const char *plural(uint64_t count);
