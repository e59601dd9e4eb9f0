// The life of a process: its start, its first call, its modules and its exit.
#pragma once

#include <stdbool.h>

// Every way into the library begins with this, as another library's constructor can run before ours.
void startup_begin(void);
extern _Atomic bool startup_is_done __attribute__((visibility("hidden")));

// At a thread's first call to the observed runtime. Until a process makes one, it prints nothing and writes
// no file.
void startup_admit_thread(void);

// Whether anything depends on which modules are loaded.
bool startup_watches_modules(void);
