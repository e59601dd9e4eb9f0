// Work runs on the thread that makes it possible, inside its call: there is no GPU thread to wait for.
// One lock guards the queues, transfers, signals and handlers.
#pragma once

#include <pthread.h>
#include <stdint.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

uint64_t nanoseconds_now(void);

void scheduler_start(void);
void scheduler_lock(void);
void scheduler_unlock(void);

// With the lock held: runs all that can run. Call it after any change that might let work go on.
void scheduler_run(void);

// With the lock held: waits for a change, at most this long, and may return sooner.
void scheduler_wait(uint64_t nanoseconds);

// With the lock held: waits on a condition of the caller's own.
void scheduler_sleep_on(pthread_cond_t *condition);
