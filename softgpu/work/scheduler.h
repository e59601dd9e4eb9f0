// Decides what runs next, and on which thread. A copy runs on the thread that makes it possible, inside its
// call. Kernels run on worker threads, which start when a kernel has use for them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

void scheduler_start(void);
void scheduler_hold(bool on);

// With the monitor's lock held: runs all that can run. Call it after any change that might let work go on.
void scheduler_run(void);

// With the lock held: has exit wait for the work and the handlers that are under way, for a while.
void scheduler_drain_at_exit(void);

// The same wait at once, for a process that ends without exit handlers.
void scheduler_await_kernels(void);

// With the lock held: waits for a change, at most this long, and may return sooner.
void scheduler_wait(uint64_t nanoseconds);
