#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_SEED UINT64_C(0xcbf29ce484222325)

// For keys that stay within the process. Every bit of the word reaches the upper half.
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
  return (hash ^ hash >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

// 64-bit FNV-1a. Stored checksums and fingerprints depend on it, so it can never change.
static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
  const unsigned char *bytes = data;
  for (size_t i = 0; i < size; i++)
    // NOLINTNEXTLINE(clang-analyzer-core.*): it loses track of a structure's bytes
    hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
  return hash;
}
