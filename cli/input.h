// Reading the files that a user names, and refusing what is wrong with them.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Sets `error` to a message that is safe to print, and returns false.
bool refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// NULL if the file cannot be read or is larger than `limit`. The error calls it `what`.
GString *read_file(const char *what, const char *path, size_t limit, GError **error);

const char *skip_byte_order_mark(const char *text);
