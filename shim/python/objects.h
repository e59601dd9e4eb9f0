// Reads Python's objects without the GIL. A read that fails gives zeros, and marks the reader.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "shim/python/layout.h"

struct python_reader {
  const struct python_layout *layout;
  int pid; // if not 0, the kernel makes each read, so that freed memory cannot crash it
  bool failed;
};

// A frame, and the instruction that it is at.
struct python_place {
  uintptr_t frame, code;
  int32_t position; // in code units of two bytes
  bool is_entry;    // C has called it, as it does every frame in 3.10
};

void python_read_through_kernel(struct python_reader *reader, uintptr_t address, void *into, size_t size);

static inline void python_read(struct python_reader *reader, uintptr_t address, void *into, size_t size) {
  if (reader->pid || reader->failed || !address)
    python_read_through_kernel(reader, address, into, size);
  else
    memcpy(into, (const void *)address, size);
}

static inline uint8_t python_byte(struct python_reader *reader, uintptr_t address) {
  uint8_t value;
  python_read(reader, address, &value, sizeof value);
  return value;
}

static inline int32_t python_int(struct python_reader *reader, uintptr_t address) {
  int32_t value;
  python_read(reader, address, &value, sizeof value);
  return value;
}

static inline uintptr_t python_word(struct python_reader *reader, uintptr_t address) {
  uintptr_t value;
  python_read(reader, address, &value, sizeof value);
  return value;
}

// Without the tag that 3.14 keeps in the low bits of a frame's references.
static inline uintptr_t python_reference(struct python_reader *reader, uintptr_t address) {
  return python_word(reader, address) & ~(uintptr_t)3;
}

// `name` has at most 31 characters.
bool python_has_type(struct python_reader *reader, uintptr_t object, const char *name);

// The contents of a bytes or str object, which never change.
struct python_data {
  uintptr_t start;
  size_t size;
  unsigned width; // the bytes of one character
};
struct python_data python_bytes(struct python_reader *reader, uintptr_t object);
struct python_data python_text(struct python_reader *reader, uintptr_t object);

uint64_t python_hash(struct python_reader *reader, uint64_t hash, struct python_data data);

// Reads data from its start, a buffer at a time.
struct python_stream {
  struct python_reader *reader;
  struct python_data rest;
  size_t at, filled;
  uint8_t buffer[256];
};
// The next character or byte; -1 at the end.
int32_t python_next(struct python_stream *stream);

// As UTF-8, cut to fit. A file name that is not UTF-8 gets its own bytes back.
void python_copy_text(struct python_reader *reader, uintptr_t object, char *into, size_t capacity);
