#include "core/record.h"

#include "core/hash.h"

uint32_t record_checksum(const struct record_entry *entry) {
  size_t start = offsetof(struct record_entry, size);
  uint64_t hash = hash_bytes(HASH_SEED, (const char *)entry + start, entry->size - start);
  return (uint32_t)(hash ^ (hash >> 32));
}
