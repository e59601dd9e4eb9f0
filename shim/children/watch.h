// Notes the programs that a process starts, and why hiperr will not follow one. Whether one of them uses HIP
// is for the launcher to say.
#pragma once

#include <stdbool.h>

struct child {
  const char *program;
  int folder;       // the descriptor that a relative path starts from, or AT_FDCWD
  bool is_searched; // for in PATH, unless it has a slash
  char *const *arguments;
  char *const *environment;
};

void watch_begin(void);

// Has the launcher look at a module's file as it does at a program's.
void watch_module(const char *path);

// Safe after fork or vfork and in a signal handler: it takes no lock, writes only to its stack and to a
// mapping of its own, is no cancellation point, and keeps errno.
void watch_child(const struct child *child);
