// The one lock over all that the software GPU keeps, and the ways to wait under it.
// It guards bookkeeping only. Work, which is a copy or a slice of a kernel, runs with the lock released.
#pragma once

#include <pthread.h>
#include <stdint.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

uint64_t nanoseconds_now(void);

void monitor_lock(void);
void monitor_unlock(void);

// The rest need the lock.

void monitor_announce_change(void);
// Waits at most this long, and may return sooner.
void monitor_wait_for_change(uint64_t nanoseconds);
void monitor_sleep_on(pthread_cond_t *condition);

// Waits while another thread is in monitor_pause_work. Call it before choosing the next work.
void monitor_wait_while_paused(void);
// These release the lock for the work, and take it again.
void monitor_begin_work(void);
void monitor_end_work(void);

// Returns when no thread is at work. None begins until the caller releases the lock.
void monitor_pause_work(void);

void monitor_forget_threads(void); // in the child of a fork
