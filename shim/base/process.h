// What the library learns when the process starts. Nothing reads the environment after that.
#pragma once

#include "common/settings.h"

extern struct settings settings __attribute__((visibility("hidden")));

// Reads the settings once, and ends the process if one is wrong. Another library's constructor may need this
// first.
void process_initialise(void);

// Rises in the child of each fork.
static inline unsigned process_generation(void) {
  extern unsigned current_generation __attribute__((visibility("hidden")));
  return current_generation;
}

// From MPI or a job scheduler, else -1.
int process_rank(void);

void process_warn_of_unknown_variables(void);
