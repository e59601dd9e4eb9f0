#include "shim/errors/thread_errors.h"

#include "shim/base/lock.h"
#include "shim/base/process.h"
#include "shim/base/routes.h"
#include "shim/base/thread.h"
#include "shim/errors/kept_legacy.h"
#include "shim/errors/policy.h"
#include "shim/errors/runtime_slots.h"
#include "shim/loader/platform_calls.h"
#include "shim/loader/runtime.h"
#include "shim/output/gpu_notes.h"
#include "shim/output/log.h"
#include "shim/output/recorder.h"

struct thread_errors {
  struct slots slots[RULE_COUNT];
  uint64_t right_at;   // the clock when the slots were last right
  int sentinel;        // what the runtime's last-call slot holds until a success is stored; 0 if unknown
  bool has_taken_over; // emulates for now, as the runtime's slots could not be put back as they were
  // A stored failure overwrites every slot, so any failure in a slot is this one.
  struct origin failure;
  struct history history;
  struct origin not_ready;
  int unseen_error; // found in the runtime, and not yet recorded
  struct caller last_seen;
  struct caller clean_since; // the last call before which no unseen failure can have been missed
};

static THREAD_LOCAL struct thread_errors thread_errors;
static _Atomic bool expects_unseen_calls;

static bool is_failure(int result) {
  return result != ERROR_NONE && result != ERROR_NOT_READY;
}

static void store(struct thread_errors *thread, int result) {
  model_store(&thread->slots[RULE_LEGACY], RULE_LEGACY, result);
  model_store(&thread->slots[RULE_STICKY], RULE_STICKY, result);
  this_thread.pending |= result;
}

static bool emulates(const struct thread_errors *thread) {
  return thread->has_taken_over || policy_emulates;
}

// The model of the rule that the runtime follows itself.
static struct slots *runtimes_model(struct thread_errors *thread) {
  return &thread->slots[observed_runtime->traits.rule];
}

static void apply_counted_successes(struct thread_errors *thread) {
  if (thread->right_at != thread_clock())
    store(thread, ERROR_NONE);
  thread->right_at = thread_clock();
}

// The tally counts reads apart. It is missing only if the call itself has forked.
static void tick(bool is_read) {
  thread_count_one(is_read || !this_thread.tally ? &this_thread.clock_lead : &this_thread.tally->calls);
}

static void count_call(struct thread_errors *thread, bool is_read) {
  tick(is_read);
  thread->right_at = thread_clock();
}

// A call that hiperr did not see has put its result in the place of the failure that it was following.
static void lose_failure_to(struct thread_errors *thread, int unseen_result) {
  recorder_lose_track(&thread->history);
  thread->failure.caller.return_address = 0;
  thread->unseen_error = is_failure(unseen_result) ? unseen_result : ERROR_NONE;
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

// Puts into the model what the runtime held from calls that hiperr did not see.
static void store_unseen(struct thread_errors *thread, struct slots held) {
  if (is_failure(held.stored) || is_failure(held.last_call))
    lose_failure_to(thread, is_failure(held.stored) ? held.stored : held.last_call);
  if (is_failure(held.last_call))
    store(thread, held.last_call);
  if (is_failure(held.stored))
    this_thread.pending = thread->slots[RULE_STICKY].stored = held.stored;
}

// Where hiperr emulates: learns from what was taken out of the runtime's slots whether a success has been
// stored since the sentinel was left there, and whether an unseen call has failed.
static void update_from_taken(struct thread_errors *thread, struct slots held) {
  if (!thread->sentinel) {
    apply_counted_successes(thread);
  } else if (held.last_call == ERROR_NONE) {
    store(thread, ERROR_NONE);
  } else if (held.last_call == thread->sentinel) {
    held.last_call = ERROR_NONE;
    held.stored = held.stored == thread->sentinel ? ERROR_NONE : held.stored;
  }
  thread->right_at = thread_clock();
  thread->sentinel = ERROR_NONE;
  store_unseen(thread, held);
}

void thread_errors_catch_up(void) {
  if (this_thread.pending && emulates(&thread_errors))
    update_from_taken(&thread_errors, runtime_slots_take());
}

void thread_errors_resume(void) {
  struct thread_errors *thread = &thread_errors;
  const struct slots *legacy = &thread->slots[RULE_LEGACY];
  const struct slots *sticky = &thread->slots[RULE_STICKY];
  const struct slots *own = runtimes_model(thread);
  int erased_by_a_success = legacy->stored | legacy->last_call | sticky->last_call;
  this_thread.pending = erased_by_a_success | sticky->stored;
  thread->has_taken_over = thread->has_taken_over && (own->stored || own->last_call);
  thread->sentinel = erased_by_a_success && emulates(thread) ? runtime_slots_leave_sentinel() : ERROR_NONE;
}

void thread_errors_expect_unseen_calls(void) {
  if (!settings.record_dir[0] || expects_unseen_calls)
    return;
  expects_unseen_calls = true;
  process_lock();
  for (int function = 0; function < FUNCTION_COUNT; function++)
    routes_detour(function, DETOUR_UNSEEN_CALLS, true);
  process_unlock();
}

// False if an unseen failure could be hiding behind a seen one with the same code.
static bool look_for_unseen_where_watched(struct thread_errors *thread) {
  apply_counted_successes(thread);
  const struct slots *own = runtimes_model(thread);
  int expected = observed_runtime->traits.has_last_call_slot ? own->last_call : own->stored;
  int last_result = runtime_slots_last_result();
  if (is_failure(last_result) && last_result != expected)
    store_unseen(thread, (struct slots){last_result, last_result});
  return !is_failure(last_result) || last_result != expected;
}

void thread_errors_before_call(const struct call *call) {
  struct thread_errors *thread = &thread_errors;
  if (!expects_unseen_calls || call_role(call) == ROLE_NEUTRAL || role_reads(call_role(call)))
    return;
  bool is_sure = true;
  if (emulates(thread)) {
    update_from_taken(thread, runtime_slots_take());
    thread_errors_resume();
  } else {
    is_sure = look_for_unseen_where_watched(thread);
  }
  record_unseen_failure(thread, thread->last_seen, call);
  thread->last_seen = call_caller(call);
  if (is_sure)
    thread->clean_since = call_caller(call);
}

void thread_errors_success(const struct call *call) {
  unsigned role = call_role(call);
  if (role != ROLE_NEUTRAL)
    tick(false);
  if (role == ROLE_POP_CONFIGURATION && this_thread.tally)
    this_thread.popped_at = this_thread.tally->calls;
  if (settings.log == LOG_CALLS)
    log_call(call, ERROR_NONE, true);
}

// Every release stores this result, so there is no need to ask.
void thread_errors_not_ready(struct caller caller) {
  struct thread_errors *thread = &thread_errors;
  count_call(thread, false);
  store(thread, ERROR_NOT_READY);
  thread->sentinel = POLL_LEAVES_A_SENTINEL ? ERROR_NOT_READY : ERROR_NONE;
  thread->not_ready.caller = caller;
  thread->not_ready.call_number = thread_clock();
  thread->not_ready.cause = 0;
}

static bool is_stored_where_emulated(struct thread_errors *thread, const struct call *call, int error) {
  struct slots held = runtime_slots_take();
  if (call->is_made_up ? call_role(call) != ROLE_NEUTRAL : held.stored == error && held.last_call == error)
    return true;
  update_from_taken(thread, held);
  return false;
}

// Right after an unread failure with the same code, an unstored one cannot be told from a stored one.
static bool is_stored_where_watched(struct thread_errors *thread, const struct call *call, int error) {
  apply_counted_successes(thread);
  // A debugger would stop at our peek as at a second failure. If the guess is wrong, the next read shows it.
  if (observed_runtime->traits.tells_debuggers)
    return call_role(call) != ROLE_NEUTRAL;
  struct slots held = runtime_slots_inspect();
  if (held.stored != held.last_call) {
    runtime_slots_take();
    thread->has_taken_over = true;
    *runtimes_model(thread) = held;
  }
  return held.stored == error && held.last_call == error;
}

static unsigned flags_of(const struct call *call, int error) {
  unsigned role = call_role(call);
  bool follows_pop =
      this_thread.tally && this_thread.popped_at != 0 && this_thread.popped_at == this_thread.tally->calls;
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
  thread->unseen_error = ERROR_NONE;
  store(thread, error);
}

void thread_errors_failure(const struct call *call, int error) {
  struct thread_errors *thread = &thread_errors;
  if (error == ERROR_NOT_READY) {
    if (call->is_made_up)
      update_from_taken(thread, runtime_slots_take());
    thread_errors_not_ready(call_caller(call));
    thread->not_ready.cause = call->cause;
    if (call->is_made_up)
      thread_errors_resume();
    log_call(call, error, true);
    return;
  }

  unsigned flags = flags_of(call, error);
  bool is_stored =
      (emulates(thread) ? is_stored_where_emulated : is_stored_where_watched)(thread, call, error);
  count_call(thread, false);
  log_call(call, error, is_stored);
  if (is_stored)
    follow_failure(thread, call, error, flags);
  else
    recorder_failure(call, error, flags | FAILURE_UNSTORED, NULL, 0);
  thread_errors_resume();
}

// The runtime's slots were empty, so any failure that its reader gave is one that hiperr did not see.
static void learn_from_answer_where_emulated(struct thread_errors *thread, enum reader reader,
                                             int real_answer) {
  if (!is_failure(real_answer))
    return;
  // After Peek the second slot tells nothing, and the failure counts as the last call's: in doubt, it is
  // shown.
  struct slots held = runtime_slots_take();
  bool has_two = observed_runtime->traits.has_last_call_slot;
  if (reader != READER_EXT || !has_two)
    held.stored = real_answer;
  if (reader == READER_EXT || !has_two)
    held.last_call = real_answer;
  store_unseen(thread, held);
}

// The runtime is right, so the model is corrected where it would have answered otherwise.
static void learn_from_answer_where_watched(struct thread_errors *thread, enum reader reader,
                                            int real_answer) {
  struct slots *legacy = &thread->slots[RULE_LEGACY];
  struct slots *sticky = &thread->slots[RULE_STICKY];
  struct slots *own = runtimes_model(thread);
  int *read_slot = reader == READER_EXT ? &own->last_call : &own->stored;
  if (real_answer == *read_slot)
    return;
  if (is_failure(real_answer) && real_answer == sticky->stored) {
    store(thread, real_answer); // the successes since were not stored
  } else if (reader != READER_EXT || is_failure(real_answer)) {
    lose_failure_to(thread, real_answer);
    legacy->stored = real_answer;
    sticky->stored = is_failure(real_answer) ? real_answer : ERROR_NONE;
  }
  *read_slot = real_answer;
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
  flags |= (is_failure(legacy) ? STEP_LEGACY_READ : 0) | (is_failure(sticky) ? STEP_STICKY_READ : 0);
  if (is_failure(legacy) || is_failure(sticky))
    recorder_read(&thread->history, call, flags, thread_clock() - thread->failure.call_number);
}

int thread_errors_read(const struct call *call, int real_answer) {
  struct thread_errors *thread = &thread_errors;
  struct slots *legacy = &thread->slots[RULE_LEGACY];
  struct slots *sticky = &thread->slots[RULE_STICKY];
  enum reader reader = reader_of(call);
  apply_counted_successes(thread);
  (emulates(thread) ? learn_from_answer_where_emulated : learn_from_answer_where_watched)(thread, reader,
                                                                                          real_answer);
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
  read.given = read.answers[read.is_kept_legacy ? RULE_LEGACY : policy_rule];
  read.origin = is_failure(read.answers[RULE_STICKY]) ? &thread->failure : &thread->not_ready;
  thread_errors_resume();

  record_read(thread, call, &read, sticky_before.stored && !sticky->stored ? STEP_CLEARED : 0);
  log_read(call, &read);
  return read.given;
}
