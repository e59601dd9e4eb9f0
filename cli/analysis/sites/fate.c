#include "cli/analysis/sites/fate.h"

#include "common/hash.h"

const struct reaction *reaction_in(struct callers callers, size_t frame, struct value result) {
  if (frame >= callers.depth || !address_is_at_hand(callers.stack[frame]))
    return NULL;
  struct address address = callers.stack[frame];
  return flow_follow(address.module->flow, address.offset, callers.origin, result);
}

static void add_reaction(struct fate *fate, struct address address, const struct reaction *reaction) {
  if (reaction->used && !fate->used)
    fate->user = address;
  fate->used |= reaction->used;
  fate->acts_alone |= reaction->acts_alone;
  fate->examines_outputs |= reaction->examines_outputs;
  fate->drains |= reaction->drains;
  fate->course = hash_word(fate->course, reaction->course);
  for (guint i = 0; !fate->reader_events && i < reaction->events->len; i++)
    if (g_array_index(reaction->events, struct event, i).kind == EVENT_READ) {
      fate->reader = address;
      fate->reader_events = reaction->events;
    }
}

static bool is_drained_by_a_caller(struct callers callers, size_t frame, const struct reaction *reaction) {
  while (reaction && reaction->leaves_drain_to_caller && !reaction->drains)
    reaction = reaction_in(callers, ++frame, unknown_value(0));
  return reaction && reaction->drains;
}

// A void function may leave anything in eax, so only its caller can tell whether it returns a result.
struct fate fate_of(struct callers callers, int result) {
  struct fate fate = {0};
  struct value value = number_value(result, 4, FROM_RESULT);
  bool leaves = false, is_unfinished = false;
  for (size_t frame = 0;; frame++) {
    const struct reaction *reaction = reaction_in(callers, frame, value);
    if (!reaction) {
      if (!fate.used && frame < callers.depth)
        fate.user = callers.stack[frame];
      fate.used = true;
      fate.course += value.marks & COMPUTED ? value.number : 0;
      return fate;
    }
    add_reaction(&fate, callers.stack[frame], reaction);
    leaves |= reaction->leaves;
    is_unfinished |= reaction->is_unfinished;
    value = reaction->returned;
    if (!reaction->returns) {
      fate.stops = reaction->stops && !leaves && !is_unfinished;
      fate.throws = leaves && !is_unfinished;
      return fate;
    }
    if (value.marks & FROM_RESULT)
      continue;
    fate.drains = fate.drains || (!fate.used && is_drained_by_a_caller(callers, frame, reaction));
    if (!reaction->used || value.kind != VALUE_NUMBER)
      return fate;
    value.marks = FROM_RESULT | COMPUTED; // a branch has chosen it
  }
}

// Whether `address` is on the stack, and the functions within it return without doing more.
static bool only_makes_the_call(struct callers callers, struct address address) {
  for (size_t frame = 0; frame < callers.depth; frame++) {
    if (callers.stack[frame].module == address.module && callers.stack[frame].offset == address.offset)
      return true;
    const struct reaction *reaction = reaction_in(callers, frame, unknown_value(0));
    if (!reaction || !reaction->leaves_drain_to_caller)
      break;
  }
  return false;
}

bool is_first_call_after(struct callers callers, struct callers next) {
  for (size_t frame = 0; frame + 1 < callers.depth; frame++) {
    const struct reaction *reaction = reaction_in(callers, frame, unknown_value(0));
    for (guint i = 0; reaction && i < reaction->events->len; i++) {
      struct event event = g_array_index(reaction->events, struct event, i);
      struct address call = {callers.stack[frame].module, event.after};
      if (event.kind == EVENT_FIRST_CALL &&
          only_makes_the_call(next, event.after ? call : callers.stack[frame + 1]))
        return true;
    }
    if (!reaction || !reaction->leaves_drain_to_caller)
      break;
  }
  return false;
}
