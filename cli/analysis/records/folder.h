// Finds and opens the record files of a folder.
#pragma once

#include "cli/analysis/gaps.h"
#include "cli/analysis/records/record_file.h"

// Holds the files and folders that folder_list has met, under whatever name.
GHashTable *visited_set_new(void);

// The paths of the plain files in and below a folder, links followed, in a fixed order. Those in `visited`
// are left out, if that is not NULL. NULL if the folder itself cannot be read.
GPtrArray *folder_list(const char *folder, GHashTable *visited, struct gaps *gaps, GError **error);

// NULL if the file has no readable entry. What is missing from it goes to `gaps`.
struct record_file *record_file_load(const char *path, struct gaps *gaps);
void record_file_free(struct record_file *file);
