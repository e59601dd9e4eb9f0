#include "handlers.h"

#include "signals.h"
#include "softgpu/base/monitor.h"
#include "softgpu/base/objects.h"

#include <sys/queue.h>

struct handler {
  hsa_signal_t signal;
  hsa_signal_condition_t condition;
  hsa_signal_value_t operand;
  hsa_amd_signal_handler function;
  void *argument;
  TAILQ_ENTRY(handler) link;
};

static TAILQ_HEAD(, handler) handlers = TAILQ_HEAD_INITIALIZER(handlers);
static pthread_cond_t one_is_due = PTHREAD_COND_INITIALIZER;
static bool thread_started, one_is_running, are_stopped;
static _Thread_local bool is_handler_thread;

static struct handler *first_due(void) {
  struct handler *handler = are_stopped ? NULL : TAILQ_FIRST(&handlers);
  while (handler && !condition_holds(signal_value(handler->signal), handler->condition, handler->operand))
    handler = TAILQ_NEXT(handler, link);
  return handler;
}

void handlers_notify(void) {
  if (first_due())
    pthread_cond_signal(&one_is_due);
}

void handlers_stop(void) {
  are_stopped = true;
}

void handlers_forget_thread(void) {
  pthread_cond_init(&one_is_due, NULL);
  thread_started = one_is_running = false;
}

static void call(struct handler *handler) {
  TAILQ_REMOVE(&handlers, handler, link);
  one_is_running = true;
  monitor_unlock();
  bool keep = handler->function(signal_value(handler->signal), handler->argument);
  monitor_lock();
  one_is_running = false;
  if (keep) {
    TAILQ_INSERT_TAIL(&handlers, handler, link);
  } else {
    signal_release(handler->signal);
    free(handler);
  }
}

static void *call_handlers(void *unused) {
  is_handler_thread = true;
  monitor_lock();
  for (;;) {
    struct handler *handler = first_due();
    if (handler)
      call(handler);
    else
      monitor_sleep_on(&one_is_due);
  }
  return NULL;
}

bool handlers_are_due(void) {
  return thread_started && !is_handler_thread && (one_is_running || first_due());
}

static bool start_thread(void) {
  pthread_t thread;
  return pthread_create(&thread, NULL, call_handlers, NULL) == 0 && pthread_detach(thread) == 0;
}

bool handlers_add(hsa_signal_t signal, hsa_signal_condition_t condition, hsa_signal_value_t operand,
                  hsa_amd_signal_handler function, void *argument) {
  thread_started = thread_started || start_thread();
  if (!thread_started)
    return false;
  struct handler *handler = NEW(struct handler, .signal = signal, .condition = condition, .operand = operand,
                                .function = function, .argument = argument);
  signal_retain(signal);
  TAILQ_INSERT_TAIL(&handlers, handler, link);
  handlers_notify();
  return true;
}
