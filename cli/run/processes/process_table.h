// What /proc says of other processes.
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "cli/run/gaps/hip_use.h"

struct process_status {
  pid_t pid, parent, group;
  ino_t inode;
  uint64_t image; // tells the process from others, and changes when it turns into another program
};

// Call it first. No list then holds the processes that exist now or their descendants, apart from those that
// this one starts.
void ignore_present_processes(void);

// This process's living descendants (struct process_status). `others` is a set of pids: those processes,
// their groups and their descendants are left out.
GArray *living_descendants(GHashTable *others);

enum mapped_library { MAPS_HIP = 1, MAPS_CUDA = 2, MAPS_HIPERR = 4, MAPS_HIPERR_NVIDIA = 8 };

// Which of them the process has loaded; 0 if that cannot be read.
unsigned mapped_libraries(pid_t pid);

// Its program is NULL if the process is gone or another user's.
struct invocation invocation_of(pid_t pid);
