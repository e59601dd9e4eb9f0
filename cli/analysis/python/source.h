// What the text of a Python file tells beyond its recorded frames. Each file is read once.
#pragma once

#include <stdbool.h>

// `file` is interned. Empty if the file is not at hand, and then the other two are false.
const char *source_text_of_line(const char *file, int line);

// Whether the line calls a function with a name like hipGetLastError or get_last_error.
bool source_calls_a_read(const char *file, int line);

// Whether it gives such a call's value to a name that occurs nowhere else, or only loops until that is 0.
bool source_drops_a_read(const char *file, int line);
