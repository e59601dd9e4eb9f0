// A hash table from non-zero 64-bit keys to values of one size. It takes no lock, and calls no malloc.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Starts as {.value_size = ...}. A pointer to a value lasts until the next insertion or removal.
struct map {
  size_t value_size; // a multiple of 8
  size_t count;
  size_t capacity;
  uint64_t *buckets;
};

void *map_find(const struct map *map, uint64_t key);

// The key's value, zeroed if it is new; NULL if there is no memory.
void *map_insert(struct map *map, uint64_t key);

// Empties it, and gives back the memory of a large one.
void map_clear(struct map *map);

void map_remove(struct map *map, uint64_t key);
void map_remove_if(struct map *map, bool (*is_doomed)(void *value, void *context), void *context);
