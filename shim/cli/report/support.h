// Files, text and notes, for the rest of this folder.
#ifndef HIPERR_CLI_REPORT_SUPPORT_H
#define HIPERR_CLI_REPORT_SUPPORT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Sets `error` to a message that is safe to print, and returns false.
bool refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// NULL if the file cannot be read or is larger than `limit`. The error calls it `what`.
GString *read_file(const char *what, const char *path, size_t limit, GError **error);

// A copy in which control characters and invalid UTF-8 are spelled out, for a terminal or XML.
char *printable(const char *text);

const char *file_name(const char *path);

// Interned text lives for ever, and is equal exactly if its address is.
const char *intern(const char *text);
// Also frees `text`.
const char *intern_take(char *text);

// A set of interned texts, and its members in alphabetical order.
GHashTable *text_set_new(void);
void text_set_add(GHashTable *set, const char *text);
GPtrArray *text_set_sorted(GHashTable *set);

// Counts come from files, and JSON's integers are signed: a sum stops at the largest of those.
uint64_t add_counts(uint64_t a, uint64_t b);

// Tallies `key` in a table of direct keys, and returns how often it has now been seen.
unsigned count_one_more(GHashTable *counts, uint64_t key);

const char *skip_byte_order_mark(const char *text);

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PLURAL(count, suffix) ((count) == 1 ? "" : (suffix))

#endif
