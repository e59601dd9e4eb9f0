#include "shim/errors/regime.h"
#include "shim/errors/runtime_slots.h"

// Learns from what was taken out of the runtime's slots whether a success has been
// stored since the sentinel was left there, and whether an unseen call has failed.
static void update_from_taken(struct thread_errors *thread, struct slots held) {
  if (!thread->sentinel) {
    store_counted_successes(thread);
  } else if (held.last_call == ERROR_NONE) {
    store_result(thread, ERROR_NONE);
  } else if (held.last_call == thread->sentinel) {
    held.last_call = ERROR_NONE;
    held.stored = held.stored == thread->sentinel ? ERROR_NONE : held.stored;
  }
  thread->updated_at = thread_clock();
  thread->sentinel = ERROR_NONE;
  store_unseen(thread, held);
}

void emulating_catch_up(struct thread_errors *thread) {
  update_from_taken(thread, runtime_slots_take());
}

void emulating_resume(struct thread_errors *thread) {
  const struct slots *legacy = &thread->slots[RULE_LEGACY];
  bool success_would_erase = legacy->stored || legacy->last_call || thread->slots[RULE_STICKY].last_call;
  thread->sentinel = success_would_erase ? runtime_slots_leave_sentinel() : ERROR_NONE;
}

static bool look_for_unseen(struct thread_errors *thread) {
  emulating_catch_up(thread);
  return true;
}

static enum reach reach_of(struct thread_errors *thread, const struct call *call, int error) {
  struct slots held = runtime_slots_take();
  enum reach reach = reach_by(held, error);
  if (call->is_made_up)
    reach = call_role(call) == ROLE_NEUTRAL ? REACHED_NO_SLOT : REACHED_BOTH_SLOTS;
  if (reach == REACHED_LAST_CALL_SLOT)
    held.last_call = ERROR_NONE;
  if (reach != REACHED_BOTH_SLOTS)
    update_from_taken(thread, held);
  return reach;
}

// The runtime's slots were empty, so any failure that its reader gave is one that hiperr did not see.
static void learn_from_answer(struct thread_errors *thread, enum reader reader, int real_answer) {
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

const struct regime emulating = {look_for_unseen, reach_of, learn_from_answer};
