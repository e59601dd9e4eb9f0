// Text on its way to a person, and interned text, which lives for ever and is equal exactly if its address
// is.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// A copy in which control characters and invalid UTF-8 are spelled out, for a terminal or XML.
char *printable(const char *text);

const char *file_name(const char *path);

static inline const char *or_empty(const char *text) {
  return text ? text : "";
}

// "s", unless there is just one.
const char *plural(uint64_t count);

// "16 TiB", interned.
const char *bytes_text(uint64_t bytes);

const char *intern(const char *text);
// Also frees `text`.
const char *intern_take(char *text);
const char *intern_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

// A set of interned texts, and its members in alphabetical order.
GHashTable *text_set_new(void);
void text_set_add(GHashTable *set, const char *text);
GPtrArray *text_set_sorted(GHashTable *set);
