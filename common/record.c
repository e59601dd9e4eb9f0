#include "common/record.h"

#include <string.h>

#include "common/hash.h"

bool record_cause_is_gap(const char *cause) {
  static const char *const harmless[] = {CAUSE_NO_GPU, CAUSE_KERNELS_SKIPPED, CAUSE_SETTING,
                                         CAUSE_PYTHON, CAUSE_NO_RUNTIME,      NULL};
  for (const char *const *other = harmless; *other; other++)
    if (strcmp(cause, *other) == 0)
      return false;
  return true;
}

uint32_t record_checksum(const struct record_entry *entry) {
  size_t start = offsetof(struct record_entry, size);
  uint64_t hash = hash_bytes(HASH_SEED, (const char *)entry + start, entry->size - start);
  return (uint32_t)(hash ^ (hash >> 32));
}
