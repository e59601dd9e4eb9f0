// The one lock, and how it and the loader's lock get along with fork.
#pragma once

#include <stdbool.h>

// Whoever holds the lock touches only the library's own memory and files: no malloc, stdio or getenv, no
// loader and no runtime. So it waits for nothing else, and cannot be part of a deadlock. It is recursive, and
// holds off signals and cancellation.
void process_lock(void);
void process_unlock(void);

// No other thread forks between these two, so that no child inherits a lock that hiperr has taken elsewhere.
void forks_hold_off(void);
void forks_allow(void);

// For pthread_atfork.
void lock_before_fork(void);
void lock_after_fork(bool is_child);
