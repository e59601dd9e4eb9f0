// The folders that the launcher makes. A failure to make one ends the process.
#pragma once

// What the loader takes for a separator or a variable in LD_PRELOAD.
#define UNSAFE_IN_PRELOAD " :$"

// A folder that only this user can list, and whose path is safe in LD_PRELOAD. It is removed when the process
// exits.
const char *scratch_folder(void);
void remove_scratch_folder(void);

void remove_folder(const char *path);

// A new, empty folder in `parent`, or in the scratch folder if that is "". Since it is new, all that appears
// in it is this run's, whoever else uses `parent`. It has the permissions of `parent`. The caller frees the
// absolute path.
char *new_record_folder(const char *parent, const char *prefix);
