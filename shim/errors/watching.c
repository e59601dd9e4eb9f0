#include "shim/errors/regime.h"
#include "shim/errors/runtime_slots.h"

static bool look_for_unseen(struct thread_errors *thread) {
  store_counted_successes(thread);
  const struct slots *own = native_slots(thread);
  int expected = observed_runtime->traits.has_last_call_slot ? own->last_call : own->stored;
  int last_result = runtime_slots_last_result();
  if (is_failure(last_result) && last_result != expected)
    store_unseen(thread, (struct slots){last_result, last_result});
  return !is_failure(last_result) || last_result != expected;
}

void watching_take_over(struct thread_errors *thread, struct slots held) {
  thread->has_taken_over = true;
  *native_slots(thread) = held;
}

// Right after an unread failure with the same code, an unstored one cannot be told from a stored one.
static enum reach reach_of(struct thread_errors *thread, const struct call *call, int error) {
  store_counted_successes(thread);
  // A debugger would stop at our peek as at a second failure. If the guess is wrong, the next read shows it.
  if (observed_runtime->traits.tells_debuggers && call->function != FUNCTION_THAT_MAY_SET_ONE_SLOT)
    return call_role(call) == ROLE_NEUTRAL ? REACHED_NO_SLOT : REACHED_BOTH_SLOTS;
  struct slots held = runtime_slots_inspect();
  if (held.stored != held.last_call) {
    runtime_slots_take();
    watching_take_over(thread, held);
  }
  return reach_by(held, error);
}

// The runtime is right, so the model is corrected where it would have answered otherwise.
static void learn_from_answer(struct thread_errors *thread, enum reader reader, int real_answer) {
  struct slots *legacy = &thread->slots[RULE_LEGACY];
  struct slots *sticky = &thread->slots[RULE_STICKY];
  struct slots *own = native_slots(thread);
  int *read_slot = reader == READER_EXT ? &own->last_call : &own->stored;
  if (real_answer == *read_slot)
    return;
  if (is_failure(real_answer) && real_answer == sticky->stored) {
    store_result(thread, real_answer); // the successes since were not stored
  } else if (reader != READER_EXT || is_failure(real_answer)) {
    lose_failure_to(thread, real_answer);
    legacy->stored = real_answer;
    sticky->stored = is_failure(real_answer) ? real_answer : ERROR_NONE;
  }
  *read_slot = real_answer;
}

const struct regime watching = {look_for_unseen, reach_of, learn_from_answer};
