#include "scheduler.h"

#include "faults.h"
#include "kernel_runs.h"
#include "queues.h"
#include "softgpu/base/monitor.h"
#include "softgpu/base/observer.h"
#include "softgpu/base/settings.h"
#include "softgpu/signals/handlers.h"
#include "transfers.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

// How long exit waits with no block ending, as a kernel or a callback of the program's may never end.
enum { LONGEST_DRAIN_SECONDS = 2 };

static pthread_cond_t worker_wanted = PTHREAD_COND_INITIALIZER;
static unsigned workers, idle_workers;
static bool held, drain_registered;
static pid_t process; // the child of a vfork shares this memory, but not the kernels

static void call_worker_if_wanted(void);

static bool advance(void) {
  monitor_wait_while_paused();
  return !held && (queues_advance() || transfers_advance());
}

static void advance_all(void) {
  while (advance()) {
  }
  handlers_notify();
  monitor_announce_change();
}

static void *work(void *unused) {
  pthread_setname_np(pthread_self(), "softhsa worker");
  monitor_lock();
  idle_workers--;
  for (;;) {
    monitor_wait_while_paused();
    struct kernel_run *run = kernel_run_next();
    if (run) {
      kernel_run_join(run);
      call_worker_if_wanted();
      // A kernel that goes on may have written a value that another stream waits for.
      if (kernel_run_slice(run) || advance())
        advance_all();
    } else {
      idle_workers++;
      monitor_sleep_on(&worker_wanted);
      idle_workers--;
    }
  }
  return NULL;
}

// Signals are blocked in a worker, so that the program's handlers run on its own threads.
static bool start_worker(void) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_t thread;
  bool started = pthread_create(&thread, NULL, work, NULL) == 0 && pthread_detach(thread) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

// Wakes or starts one worker. That one calls this again, until all that are of use run.
static void call_worker_if_wanted(void) {
  if (!kernel_run_next())
    return;
  scheduler_drain_at_exit();
  if (idle_workers) {
    pthread_cond_signal(&worker_wanted);
  } else if (workers < settings.threads && start_worker()) {
    workers++;
    idle_workers++;
  } else if (!workers) {
    fatal("no thread can be started to run kernels");
  }
}

void scheduler_run(void) {
  advance_all();
  call_worker_if_wanted();
}

void scheduler_wait(uint64_t nanoseconds) {
  if (advance()) {
    scheduler_run();
    return;
  }
  call_worker_if_wanted();
  handlers_notify();
  monitor_wait_for_change(nanoseconds);
}

void scheduler_hold(bool on) {
  monitor_lock();
  held = on;
  scheduler_run();
  monitor_unlock();
}

static void wait_while_busy(void) {
  uint64_t last_progress = nanoseconds_now(), blocks = kernels_block_count();
  while ((kernels_are_running() || handlers_are_due()) &&
         nanoseconds_now() - last_progress < (uint64_t)LONGEST_DRAIN_SECONDS * NANOSECONDS_PER_SECOND) {
    scheduler_wait(NANOSECONDS_PER_SECOND);
    if (blocks != kernels_block_count())
      last_progress = nanoseconds_now();
    blocks = kernels_block_count();
  }
}

// Runs before HIP's destructors, which free what handlers use and would wait for a kernel for ever.
// Work that is submitted later in the exit registers this anew.
static void drain(void) {
  monitor_lock();
  wait_while_busy();
  bool interrupts = kernels_are_running();
  if (interrupts) {
    queues_interrupt("the process is ending");
    scheduler_run();
    wait_while_busy();
  }
  // After a fault, HIP's destructors do not wait for the handlers that they add.
  if (fault_has_occurred())
    handlers_stop();
  drain_registered = false;
  monitor_unlock();
  if (interrupts)
    observer_takes(&(struct softhsa_event){.kind = SOFTHSA_INTERRUPTED});
}

void scheduler_drain_at_exit(void) {
  drain_registered = drain_registered || atexit(drain) == 0;
}

// It leaves them running, as an exec may fail.
void scheduler_await_kernels(void) {
  if (process != getpid())
    return;
  monitor_lock();
  if (kernels_are_running())
    wait_while_busy();
  bool interrupts = kernels_are_running();
  monitor_unlock();
  if (interrupts)
    observer_takes(&(struct softhsa_event){.kind = SOFTHSA_INTERRUPTED});
}

static void pause_for_fork(void) {
  monitor_lock();
  monitor_pause_work();
}

// The child does not run the kernels that its parent has launched.
static void resume_in_child(void) {
  pthread_cond_init(&worker_wanted, NULL);
  workers = idle_workers = 0;
  process = getpid();
  monitor_forget_threads();
  handlers_forget_thread();
  kernel_runs_forget_threads();
  queues_interrupt(NULL);
  monitor_unlock();
}

void scheduler_start(void) {
  process = getpid();
  at_quick_exit(scheduler_await_kernels);
  pthread_atfork(pause_for_fork, monitor_unlock, resume_in_child);
}
