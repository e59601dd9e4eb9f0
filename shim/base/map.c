#include "shim/base/map.h"

#include <stdatomic.h>
#include <string.h>

#include "common/hash.h"
#include "shim/base/memory.h"

enum { FIRST_CAPACITY = 64 };

static size_t bucket_size(const struct map *map) {
  return sizeof(uint64_t) + map->value_size;
}

// A bucket is a key, 0 when it is free, and then the value.
static uint64_t *bucket_at(const struct map *map, size_t index) {
  return map->buckets + index * (bucket_size(map) / sizeof(uint64_t));
}

static size_t home_of(const struct map *map, uint64_t key) {
  return hash_word(0, key) >> (64 - __builtin_ctzl(map->capacity));
}

static size_t after(const struct map *map, size_t index) {
  return (index + 1) & (map->capacity - 1);
}

// Where the key is, or would go.
static size_t index_of(const struct map *map, uint64_t key) {
  size_t index = home_of(map, key);
  while (*bucket_at(map, index) && *bucket_at(map, index) != key)
    index = after(map, index);
  return index;
}

void *map_find(const struct map *map, uint64_t key) {
  uint64_t *bucket = map->count ? bucket_at(map, index_of(map, key)) : NULL;
  return bucket && *bucket ? bucket + 1 : NULL;
}

// Done last, as a fork that has waited a second for the lock goes ahead, and can copy a map in mid-change.
static void free_buckets(struct map map) {
  if (map.capacity)
    memory_unmap(map.buckets, map.capacity * bucket_size(&map));
}

static bool grow(struct map *map) {
  struct map larger = *map;
  larger.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY;
  larger.buckets = memory_map(larger.capacity * bucket_size(map));
  if (!larger.buckets)
    return false;
  for (size_t i = 0; i < map->capacity; i++)
    if (*bucket_at(map, i))
      memcpy(bucket_at(&larger, index_of(&larger, *bucket_at(map, i))), bucket_at(map, i), bucket_size(map));
  struct map old = *map;
  map->buckets = larger.buckets;
  atomic_signal_fence(memory_order_release);
  map->capacity = larger.capacity;
  free_buckets(old);
  return true;
}

void *map_insert(struct map *map, uint64_t key) {
  if (2 * map->count >= map->capacity && !grow(map))
    return NULL;
  uint64_t *bucket = bucket_at(map, index_of(map, key));
  map->count += *bucket == 0;
  *bucket = key;
  return bucket + 1;
}

void map_clear(struct map *map) {
  if (map->capacity > FIRST_CAPACITY) {
    struct map old = *map;
    map->count = map->capacity = 0;
    free_buckets(old);
  } else if (map->count) {
    memset(map->buckets, 0, map->capacity * bucket_size(map));
    map->count = 0;
  }
}

// Later members of the run move back into the hole, so that removals leave nothing to slow searches down.
static void remove_at(struct map *map, size_t hole) {
  size_t mask = map->capacity - 1;
  for (size_t i = after(map, hole); *bucket_at(map, i); i = after(map, i))
    if (((i - home_of(map, *bucket_at(map, i))) & mask) >= ((i - hole) & mask)) {
      memcpy(bucket_at(map, hole), bucket_at(map, i), bucket_size(map));
      hole = i;
    }
  memset(bucket_at(map, hole), 0, bucket_size(map));
  map->count--;
}

void map_remove(struct map *map, uint64_t key) {
  if (map_find(map, key))
    remove_at(map, index_of(map, key));
}

void map_remove_if(struct map *map, bool (*is_doomed)(void *value, void *context), void *context) {
  for (size_t i = 0; i < map->capacity; i++)
    while (*bucket_at(map, i) && is_doomed(bucket_at(map, i) + 1, context))
      remove_at(map, i);
}
