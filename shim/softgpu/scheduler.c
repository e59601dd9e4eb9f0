#include "scheduler.h"

#include "handlers.h"
#include "queues.h"
#include "softhsa.h"
#include "transfers.h"

#include <time.h>

// HIP may write a signal through a pointer, which wakes nobody.
enum { LONGEST_WAIT_NANOSECONDS = 2000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool held;

uint64_t nanoseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

void scheduler_lock(void) {
  pthread_mutex_lock(&lock);
}

void scheduler_unlock(void) {
  pthread_mutex_unlock(&lock);
}

static void resume_in_child(void) {
  pthread_cond_init(&changed, NULL);
  handlers_forget_thread();
  scheduler_unlock();
}

void scheduler_start(void) {
  pthread_atfork(scheduler_lock, scheduler_unlock, resume_in_child);
}

static bool run_ready_work(void) {
  bool ran = false;
  while (!held && (queues_advance() || transfers_advance()))
    ran = true;
  handlers_notify();
  return ran;
}

void scheduler_run(void) {
  run_ready_work();
  pthread_cond_broadcast(&changed);
}

void scheduler_wait(uint64_t nanoseconds) {
  if (run_ready_work()) {
    pthread_cond_broadcast(&changed);
    return;
  }
  if (nanoseconds > LONGEST_WAIT_NANOSECONDS)
    nanoseconds = LONGEST_WAIT_NANOSECONDS;
  uint64_t end = nanoseconds_now() + nanoseconds;
  struct timespec deadline = {(time_t)(end / NANOSECONDS_PER_SECOND), (long)(end % NANOSECONDS_PER_SECOND)};
  pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline);
}

void scheduler_sleep_on(pthread_cond_t *condition) {
  pthread_cond_wait(condition, &lock);
}

void softhsa_hold(int on) {
  scheduler_lock();
  held = on;
  scheduler_run();
  scheduler_unlock();
}
