// Reading what people type, and printing it back safely.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SETTING_MAX_TEXT = 4096, SETTING_MAX_PROBLEM = 512 };

// Cuts blanks from both ends, in place.
char *text_trim(char *text);

// The next trimmed, non-empty item of a comma-separated list, cut out in place; NULL after the last.
char *text_next_item(char **list);

// The bytes of the first character; 0 if it is not UTF-8, or could forge a line or steer a terminal.
size_t text_printable_length(const char *text);

// Puts a '?' for each byte of such characters.
void text_make_printable(char *text);

// Decimal digits and nothing else.
bool text_to_number(const char *text, uint64_t *number);

// "512M", "1.5 GiB" or plain bytes; every unit is a power of 1024.
bool text_to_bytes(const char *text, uint64_t *bytes);

// Finds, among the names offered, the one fewest edits from `wanted`. Letter case does not count.
struct nearest_name {
  const char *wanted;
  const char *best;
  size_t distance;
};
void nearest_name_offer(struct nearest_name *nearest, const char *name);
