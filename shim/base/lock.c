// A thread that forks holds no lock of ours: other libraries' fork handlers run meanwhile, and may wait for a
// thread that calls HIP. It only asks the others to keep out, and each side gives up waiting after a while.
#include "shim/base/lock.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "shim/base/system.h"

#define SECOND INT64_C(1000000000)
#define PATIENCE SECOND
#define PAUSE (SECOND / 10000)

static pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP; // held briefly, so waiters spin first
static _Atomic unsigned forking_threads, threads_holding_off;
static _Atomic int64_t keep_out_until;
static THREAD_LOCAL unsigned lock_depth, hold_depth;
static THREAD_LOCAL bool is_forking;
static THREAD_LOCAL uint64_t blocked_before;

static int64_t now(void) {
  struct timespec time = {0};
  system_call(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return time.tv_sec * SECOND + time.tv_nsec;
}

static void pause_briefly(void) {
  system_call(SYS_nanosleep, &(struct timespec){.tv_nsec = PAUSE});
}

static bool must_keep_out(void) {
  return forking_threads > 0 && !is_forking && now() < keep_out_until;
}

void process_lock(void) {
  if (lock_depth > 0) {
    lock_depth++;
    return;
  }
  uint64_t all = ~SIGNAL_BIT(SIGBUS); // a record file that was cut short raises that
  uint64_t before = 0;
  system_call(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
  for (pthread_mutex_lock(&mutex); must_keep_out(); pthread_mutex_lock(&mutex)) {
    pthread_mutex_unlock(&mutex);
    pause_briefly();
  }
  blocked_before = before;
  lock_depth = 1;
}

void process_unlock(void) {
  if (--lock_depth > 0)
    return;
  pthread_mutex_unlock(&mutex);
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &blocked_before, NULL, sizeof blocked_before);
}

void forks_hold_off(void) {
  if (hold_depth++ > 0)
    return;
  for (threads_holding_off++; must_keep_out(); threads_holding_off++) {
    threads_holding_off--;
    pause_briefly();
  }
}

void forks_allow(void) {
  if (--hold_depth == 0)
    threads_holding_off--;
}

void lock_before_fork(void) {
  is_forking = true;
  for (int64_t deadline = now() + PATIENCE;; pause_briefly()) {
    keep_out_until = now() + PATIENCE;
    forking_threads++;
    if (threads_holding_off == (hold_depth > 0) || now() > deadline)
      break;
    forking_threads--; // a thread that holds off may need the lock to finish
  }
  process_lock(); // waits for the last holder
  process_unlock();
}

void lock_after_fork(bool is_child) {
  is_forking = false;
  if (!is_child) {
    forking_threads--;
    return;
  }
  mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
  forking_threads = 0;
  threads_holding_off = hold_depth > 0;
}
