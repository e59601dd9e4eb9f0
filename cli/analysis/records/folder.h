// Finds and opens the record files of a folder.
#pragma once

#include "cli/analysis/records/record_file.h"

struct folder_reader {
  // Called for each file that has entries, in the order of their paths.
  void (*visit)(const struct record_file *file, void *context);
  // Called for whatever could not be read or recorded.
  void (*gap)(const char *cause, const char *message, void *context);
  void *context;
  GHashTable *visited; // from visited_set_new: the files and folders to skip, under whatever name
  size_t files;        // seen so far, whether readable or not
};

GHashTable *visited_set_new(void);

bool folder_read(struct folder_reader *reader, const char *folder, GError **error);
