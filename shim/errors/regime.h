// A thread's error is followed in one of two regimes, which share this state.
//
// Watching: the runtime holds the error and answers the readers, and the model follows it.
// Emulating: the model holds the error and answers. The runtime's slots are kept empty, so whatever turns up
// there comes from a call that hiperr did not see, or cannot be cleared.
#pragma once

#include "common/model.h"
#include "shim/base/thread.h"
#include "shim/loader/runtime.h"
#include "shim/output/recorder.h"

struct thread_errors {
  struct slots slots[RULE_COUNT];
  uint64_t updated_at; // thread_clock when the slots were last right; each call since has been a success
  int sentinel;        // what the runtime's last-call slot holds until a success is stored; 0 if unknown
  bool has_taken_over; // emulates for now, as the runtime's slots could not be put back as they were
  // The last failure that was stored. Any other in a slot has reached only the last call's.
  int failure_code;
  struct origin failure;
  struct history history;
  struct origin not_ready;
  int unseen_error; // found in the runtime, and not yet recorded
  struct caller last_seen;
  struct caller clean_since; // the last call before which no unseen failure can have been missed
};

// Which of the runtime's slots a failure has reached.
enum reach { REACHED_NO_SLOT, REACHED_LAST_CALL_SLOT, REACHED_BOTH_SLOTS };

static inline enum reach reach_by(struct slots held, int error) {
  return held.last_call != error ? REACHED_NO_SLOT
         : held.stored == error  ? REACHED_BOTH_SLOTS
                                 : REACHED_LAST_CALL_SLOT;
}

struct regime {
  // Before a call: takes in the failure of any call that hiperr did not see. False if one could be hiding
  // behind a seen failure with the same code.
  bool (*look_for_unseen)(struct thread_errors *thread);
  // After a failure, and before it is put into the model.
  enum reach (*reach_of)(struct thread_errors *thread, const struct call *call, int error);
  // Corrects the model by what the runtime's own reader gave.
  void (*learn_from_answer)(struct thread_errors *thread, enum reader reader, int real_answer);
};

extern const struct regime watching, emulating;

// Watching: empties the runtime's slots, which held this, into the model, and emulates until they would be
// empty.
void watching_take_over(struct thread_errors *thread, struct slots held);

// Emulating: empties the runtime's slots into the model.
void emulating_catch_up(struct thread_errors *thread);
// Emulating: leaves the sentinel, if a success would change the model.
void emulating_resume(struct thread_errors *thread);

static inline bool is_failure(int result) {
  return result != ERROR_NONE && result != ERROR_NOT_READY;
}

static inline void store_result(struct thread_errors *thread, int result) {
  model_store(&thread->slots[RULE_LEGACY], RULE_LEGACY, result);
  model_store(&thread->slots[RULE_STICKY], RULE_STICKY, result);
  this_thread.pending |= result;
}

// The slots of the rule that the runtime follows itself.
static inline struct slots *native_slots(struct thread_errors *thread) {
  return &thread->slots[observed_runtime->traits.rule];
}

static inline void store_counted_successes(struct thread_errors *thread) {
  if (thread->updated_at != thread_clock())
    store_result(thread, ERROR_NONE);
  thread->updated_at = thread_clock();
}

// A call that hiperr did not see has put its result in the place of the failure that it was following.
static inline void lose_failure_to(struct thread_errors *thread, int unseen_result) {
  recorder_lose_track(&thread->history);
  thread->failure.caller.return_address = 0;
  thread->failure_code = unseen_result;
  thread->unseen_error = is_failure(unseen_result) ? unseen_result : ERROR_NONE;
}

// Puts into the model what the runtime held from calls that hiperr did not see.
static inline void store_unseen(struct thread_errors *thread, struct slots held) {
  if (is_failure(held.stored) || is_failure(held.last_call))
    lose_failure_to(thread, is_failure(held.stored) ? held.stored : held.last_call);
  if (is_failure(held.last_call))
    store_result(thread, held.last_call);
  if (is_failure(held.stored))
    this_thread.pending = thread->slots[RULE_STICKY].stored = held.stored;
}
