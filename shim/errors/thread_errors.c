#include "shim/errors/thread_errors.h"

#include "shim/base/fast_path.h"
#include "shim/base/lock.h"
#include "shim/base/process.h"
#include "shim/base/thread.h"
#include "shim/errors/kept_legacy.h"
#include "shim/errors/regime.h"
#include "shim/errors/runtime_slots.h"
#include "shim/loader/platform_calls.h"
#include "shim/loader/runtime.h"
#include "shim/output/log.h"
#include "shim/output/notes.h"
#include "shim/output/recorder.h"

static THREAD_LOCAL struct thread_errors thread_errors;
static _Atomic bool expects_unseen_calls;
static enum rule rule_in_force;
static bool always_emulates;

bool thread_errors_begin(void) {
  if (settings.mode == MODE_NATIVE)
    rule_in_force = observed_runtime->traits.rule;
  else
    rule_in_force = settings.mode == MODE_LEGACY ? RULE_LEGACY : RULE_STICKY;
  always_emulates = settings.mode != MODE_NATIVE || settings.legacy_for[0] || settings.injections.count > 0 ||
                    settings.memory_limit != MEMORY_LIMIT_NONE || settings.explore_key_count > 0;
  return rule_in_force == observed_runtime->traits.rule;
}

bool thread_errors_stand_in_for(int function) {
  return role_reads(function_role(function)) && settings.mode != MODE_NATIVE;
}

static const struct regime *regime_of(const struct thread_errors *thread) {
  return thread->has_taken_over || always_emulates ? &emulating : &watching;
}

// The record counts reads apart. It is missing only if the call itself has forked.
static void tick(bool is_read) {
  thread_count_one(is_read || !this_thread.record ? &this_thread.clock_lead : &this_thread.record->calls);
}

static void count_call(struct thread_errors *thread, bool is_read) {
  tick(is_read);
  thread->updated_at = thread_clock();
}

static void record_unseen_failure(struct thread_errors *thread, struct caller before,
                                  const struct call *call) {
  int error = thread->unseen_error;
  thread->unseen_error = ERROR_NONE;
  if (!error || !expects_unseen_calls)
    return;
  thread->history =
      recorder_unseen_failure(before, call, error, gpu_is_missing(error) ? FAILURE_PERMANENT : 0);
  thread->failure.call_number = thread_clock();
}

void thread_errors_catch_up(void) {
  if (this_thread.pending && regime_of(&thread_errors) == &emulating)
    emulating_catch_up(&thread_errors);
}

void thread_errors_resume(void) {
  struct thread_errors *thread = &thread_errors;
  const struct slots *legacy = &thread->slots[RULE_LEGACY];
  const struct slots *sticky = &thread->slots[RULE_STICKY];
  const struct slots *native = native_slots(thread);
  this_thread.pending = legacy->stored | legacy->last_call | sticky->stored | sticky->last_call;
  thread->has_taken_over = thread->has_taken_over && (native->stored || native->last_call);
  thread->sentinel = ERROR_NONE;
  if (regime_of(thread) == &emulating)
    emulating_resume(thread);
}

void thread_errors_set_aside(void) {
  struct thread_errors *thread = &thread_errors;
  if (regime_of(thread) == &emulating) {
    emulating_catch_up(thread);
  } else {
    store_counted_successes(thread);
    watching_take_over(thread, runtime_slots_take());
  }
}

bool thread_errors_expect(int error) {
  return this_thread.pending && thread_errors.failure_code == error;
}

void thread_errors_expect_unseen_calls(void) {
  if (!settings.record_dir[0] || expects_unseen_calls)
    return;
  expects_unseen_calls = true;
  process_lock();
  for (int function = 0; function < FUNCTION_COUNT; function++)
    fast_path_disable(function, SLOW_PATH_UNSEEN_CALLS, true);
  process_unlock();
}

void thread_errors_before_call(const struct call *call) {
  struct thread_errors *thread = &thread_errors;
  if (!expects_unseen_calls || call_role(call) == ROLE_NEUTRAL || role_reads(call_role(call)))
    return;
  bool is_sure = regime_of(thread)->look_for_unseen(thread);
  thread_errors_resume();
  record_unseen_failure(thread, thread->last_seen, call);
  thread->last_seen = call_caller(call);
  if (is_sure)
    thread->clean_since = call_caller(call);
}

void thread_errors_success(const struct call *call) {
  unsigned role = call_role(call);
  if (role != ROLE_NEUTRAL)
    tick(false);
  if (role == ROLE_SET_DEVICE)
    this_thread.device = (int)call->registers[0];
  if (role == ROLE_POP_CONFIGURATION && this_thread.record)
    this_thread.popped_at = this_thread.record->calls;
  if (settings.log == LOG_CALLS)
    log_call(call, ERROR_NONE, true);
}

// Every release stores this result, so there is no need to ask.
void thread_errors_not_ready(struct caller caller) {
  struct thread_errors *thread = &thread_errors;
  count_call(thread, false);
  store_result(thread, ERROR_NOT_READY);
  thread->sentinel = POLL_LEAVES_A_SENTINEL ? ERROR_NOT_READY : ERROR_NONE;
  thread->not_ready.caller = caller;
  thread->not_ready.call_number = thread_clock();
  thread->not_ready.cause = 0;
}

static unsigned flags_of(const struct call *call, int error) {
  unsigned role = call_role(call);
  bool follows_pop =
      this_thread.record && this_thread.popped_at != 0 && this_thread.popped_at == this_thread.record->calls;
  bool is_chevron = follows_pop && (role == ROLE_LAUNCH || role == ROLE_LAUNCH_HANDLE);
  bool is_permanent = !call->cause && !call->is_made_up && gpu_is_missing(error);
  return call->cause | (is_chevron ? FAILURE_CHEVRON : 0) | (is_permanent ? FAILURE_PERMANENT : 0);
}

static void follow_failure(struct thread_errors *thread, const struct call *call, int error, unsigned flags) {
  struct history *replaced = thread->slots[RULE_STICKY].stored ? &thread->history : NULL;
  thread->history =
      recorder_failure(call, error, flags, replaced, thread_clock() - thread->failure.call_number);
  thread->failure = log_origin_of(call);
  thread->failure.call_number = thread_clock();
  thread->failure_code = error;
  thread->unseen_error = ERROR_NONE;
  store_result(thread, error);
}

void thread_errors_failure(struct call *call, int error) {
  struct thread_errors *thread = &thread_errors;
  if (error == ERROR_NOT_READY) {
    if (call->is_made_up)
      emulating_catch_up(thread);
    thread_errors_not_ready(call_caller(call));
    thread->not_ready.cause = call->cause;
    if (call->is_made_up)
      thread_errors_resume();
    log_call(call, error, true);
    return;
  }

  unsigned flags = flags_of(call, error);
  enum reach reach = regime_of(thread)->reach_of(thread, call, error);
  count_call(thread, false);
  log_call(call, error, reach == REACHED_BOTH_SLOTS);
  if (reach == REACHED_LAST_CALL_SLOT) {
    store_result(thread, ERROR_NONE); // to the stored error, it is a success
    thread->slots[RULE_LEGACY].last_call = thread->slots[RULE_STICKY].last_call = error;
  }
  if (reach == REACHED_BOTH_SLOTS) {
    follow_failure(thread, call, error, flags);
    call->failure = thread->history.node;
  } else {
    call->failure = recorder_failure(call, error, flags | FAILURE_UNSTORED, NULL, 0).node;
  }
  thread_errors_resume();
}

static enum reader reader_of(const struct call *call) {
  switch (call_role(call)) {
  case ROLE_GET: return READER_GET;
  case ROLE_PEEK: return READER_PEEK;
  default: // from 6.0 to 6.3, Ext is another name for Get
    return settings.mode == MODE_NATIVE && !observed_runtime->traits.has_last_call_slot ? READER_GET
                                                                                        : READER_EXT;
  }
}

static void record_read(struct thread_errors *thread, const struct call *call, const struct read *read,
                        unsigned flags) {
  int legacy = read->answers[RULE_LEGACY];
  int sticky = read->answers[RULE_STICKY];
  flags |= read->is_kept_legacy ? STEP_KEPT_LEGACY : 0;
  if (legacy == ERROR_NOT_READY && sticky != ERROR_NOT_READY && thread->not_ready.caller.return_address)
    recorder_read_of_poll(&thread->not_ready, call, STEP_LEGACY_READ | (flags & STEP_KEPT_LEGACY),
                          thread_clock() - thread->not_ready.call_number);
  flags |= (legacy == thread->failure_code ? STEP_LEGACY_READ : 0) |
           (sticky == thread->failure_code ? STEP_STICKY_READ : 0);
  if (is_failure(thread->failure_code) && flags & (STEP_LEGACY_READ | STEP_STICKY_READ))
    recorder_read(&thread->history, call, flags, thread_clock() - thread->failure.call_number);
}

int thread_errors_read(const struct call *call, int real_answer) {
  struct thread_errors *thread = &thread_errors;
  struct slots *legacy = &thread->slots[RULE_LEGACY];
  struct slots *sticky = &thread->slots[RULE_STICKY];
  enum reader reader = reader_of(call);
  store_counted_successes(thread);
  regime_of(thread)->learn_from_answer(thread, reader, real_answer);
  record_unseen_failure(thread, thread->clean_since, call);
  if (reader != READER_EXT)
    thread->clean_since = thread->last_seen = call_caller(call);
  count_call(thread, true);
  if (platform_fault_outlives_success(sticky->stored))
    legacy->stored = sticky->stored;

  struct slots sticky_before = *sticky;
  struct read read = {.answers = {model_read(legacy, reader), model_read(sticky, reader)}};
  bool rules_differ = read.answers[RULE_LEGACY] != read.answers[RULE_STICKY];
  read.is_kept_legacy = rules_differ && kept_legacy_made(call);
  if (read.is_kept_legacy)
    *sticky = sticky_before; // it did not get that error, so it must not swallow it
  read.given = read.answers[read.is_kept_legacy ? RULE_LEGACY : rule_in_force];
  read.origin = is_failure(read.answers[RULE_STICKY]) ? &thread->failure : &thread->not_ready;
  thread_errors_resume();

  record_read(thread, call, &read, sticky_before.stored && !sticky->stored ? STEP_CLEARED : 0);
  log_read(call, &read);
  return read.given;
}
