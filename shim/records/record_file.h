// A record file, as its process writes it.
//
// Entries are appended with write and then counted through a shared mapping, so that both outlive any kind of
// death, and no descriptor stays open for the program to close. An entry's id is its offset in words.
#pragma once

#include <limits.h>

#include "common/record.h"

// Never freed or unmapped: pointers to its counters stay valid, and a forked child can read its parent's.
struct record_file {
  struct record_header *_Atomic header;
  size_t size;
  size_t accessible, mapped;
  char path[PATH_MAX];
};

struct record_content {
  enum record_type type;
  const void *structure;
  size_t size;
  size_t identifying_size; // the rest of the structure may differ in a repeat
  const char *strings[RECORD_MAX_STRINGS];
};

// These two need process_lock, and return 0 or an errno. The first entry is the process's.
int record_file_create(struct record_file *file, const struct record_content *process);
int record_file_append(struct record_file *file, const struct record_content *content, uint32_t *id);

enum { RECORD_FILE_IS_FULL = -1 }; // in place of an errno

static inline struct record_entry *record_file_entry(const struct record_file *file, uint32_t id) {
  return (struct record_entry *)((char *)file->header + (size_t)id * RECORD_ALIGNMENT);
}

static inline void *record_file_structure(const struct record_file *file, uint32_t id) {
  return record_file_entry(file, id) + 1;
}
