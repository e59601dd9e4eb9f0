// Interned text lives for ever, and is equal exactly if its address is.
#pragma once

#include <glib.h>
#include <stdbool.h>

const char *intern(const char *text);
// Also frees `text`.
const char *intern_take(char *text);

// A set of interned texts, and its members in alphabetical order.
GHashTable *text_set_new(void);
void text_set_add(GHashTable *set, const char *text);
GPtrArray *text_set_sorted(GHashTable *set);
