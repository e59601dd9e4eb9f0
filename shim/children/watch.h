// Notes the children that hiperr will not follow. Whether one of them uses HIP is for the launcher to say.
#pragma once

#include <stdbool.h>

struct child {
  const char *program;
  bool is_searched; // for in PATH, unless it has a slash
  char *const *arguments;
  char *const *environment;
};

void watch_begin(void);

// Safe after fork or vfork and in a signal handler: it takes no lock, writes only to its own stack, is no
// cancellation point, and keeps errno.
void watch_child(const struct child *child);
