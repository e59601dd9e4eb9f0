// Counting and comparing.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// Counts come from files, and JSON's integers are signed: a sum stops at the largest of those.
uint64_t add_counts(uint64_t a, uint64_t b);

// Tallies `key` in a table of direct keys, and returns how often it has now been seen.
unsigned count_one_more(GHashTable *counts, uint64_t key);
