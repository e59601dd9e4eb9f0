#include "monitor.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// HIP may write a signal through a pointer, which wakes nobody.
enum { LONGEST_WAIT_NANOSECONDS = 2000000 };

// A signal handler may call exit on a thread that holds this lock, and exit takes it again. An
// error-checking mutex then returns at once, where a plain one would deadlock.
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static unsigned threads_waiting, threads_at_work, threads_pausing;

// A futex, as a condition variable jams when a waiter's signal handler calls exit.
static uint32_t changes;

uint64_t nanoseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

void monitor_lock(void) {
  pthread_mutex_lock(&lock);
}

void monitor_unlock(void) {
  pthread_mutex_unlock(&lock);
}

void monitor_announce_change(void) {
  changes++;
  if (threads_waiting)
    syscall(SYS_futex, &changes, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void monitor_wait_for_change(uint64_t nanoseconds) {
  struct timespec limit = {0, nanoseconds < LONGEST_WAIT_NANOSECONDS ? (long)nanoseconds
                                                                     : LONGEST_WAIT_NANOSECONDS};
  uint32_t seen = changes;
  threads_waiting++;
  monitor_unlock();
  syscall(SYS_futex, &changes, FUTEX_WAIT_PRIVATE, seen, &limit);
  monitor_lock();
  threads_waiting--;
}

void monitor_sleep_on(pthread_cond_t *condition) {
  pthread_cond_wait(condition, &lock);
}

void monitor_wait_while_paused(void) {
  while (threads_pausing)
    monitor_wait_for_change(NANOSECONDS_PER_SECOND);
}

void monitor_begin_work(void) {
  threads_at_work++;
  monitor_unlock();
}

void monitor_end_work(void) {
  monitor_lock();
  if (--threads_at_work == 0 && threads_pausing)
    monitor_announce_change();
}

void monitor_pause_work(void) {
  if (!threads_at_work)
    return;
  threads_pausing++;
  while (threads_at_work)
    monitor_wait_for_change(NANOSECONDS_PER_SECOND);
  threads_pausing--;
  monitor_announce_change();
}

void monitor_forget_threads(void) {
  threads_waiting = threads_pausing = 0;
  lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP; // its owner had the parent's thread number
  monitor_lock();
}
