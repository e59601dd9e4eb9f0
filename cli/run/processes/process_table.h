// What /proc says of other processes.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct descendant {
  pid_t pid;
  uint64_t image; // tells the process from others, and changes when it turns into another program
  bool is_ending; // /proc no longer shows its program, but it may still hold its files
};

// This process's living descendants (struct descendant). `excluded` is a set of pids: those processes, their
// groups and their descendants are left out.
GArray *living_descendants(GHashTable *excluded);

// The file names of the program and libraries that the process has loaded; none if that cannot be read. For
// g_strfreev.
char **loaded_files(pid_t pid);

// How a program was started.
struct invocation {
  char *program;        // a path
  char *folder;         // where it runs
  GPtrArray *arguments; // from the second on
  GPtrArray *variables; // NAME=VALUE
};

struct invocation invocation_new(void);
// Its program is NULL if the process is gone or another user's.
struct invocation invocation_of(pid_t pid);
const char *invocation_variable(const struct invocation *invocation, const char *name, const char *otherwise);
void invocation_clear(struct invocation *invocation);
