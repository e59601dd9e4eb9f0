#include "cli/analysis/flow/witness.h"

#include "cli/analysis/flow/frame.h"
#include "common/hash.h"

enum { MAX_EVENTS = 64 };

struct witness witness_new(struct reaction *reaction) {
  return (struct witness){.reaction = reaction,
                          .visited = g_hash_table_new(NULL, NULL),
                          .variables = g_hash_table_new(NULL, NULL),
                          .lent = g_hash_table_new(NULL, NULL),
                          .deeds = g_hash_table_new(NULL, NULL)};
}

void witness_clear(struct witness *witness) {
  g_hash_table_unref(witness->visited);
  g_hash_table_unref(witness->variables);
  g_hash_table_unref(witness->lent);
  g_hash_table_unref(witness->deeds);
}

void witness_event(struct witness *witness, enum event_kind kind, uint64_t after) {
  GArray *events = witness->reaction->events;
  for (guint i = 0; i < events->len; i++)
    if (g_array_index(events, struct event, i).kind == kind &&
        g_array_index(events, struct event, i).after == after)
      return;
  if (events->len < MAX_EVENTS)
    g_array_append_vals(events, &(struct event){kind, after}, 1);
}

void witness_deed(struct witness *witness, uint64_t address, uint64_t number) {
  uint64_t deed = hash_word(hash_word(hash_word(HASH_SEED, address), number), 0);
  if (g_hash_table_add(witness->deeds, GSIZE_TO_POINTER(deed)))
    witness->reaction->course += deed;
}

static bool is_result(struct value value) {
  return (value.marks & (FROM_RESULT | COMPUTED)) == FROM_RESULT;
}

void witness_escape(struct witness *witness, uint64_t address, struct value value) {
  if (!(value.marks & FROM_RESULT))
    return;
  witness->reaction->used = true;
  if (is_result(value) || value_is_on_stack(value))
    witness_event(witness, EVENT_USE, witness->after);
  else if (value.kind == VALUE_NUMBER)
    witness_deed(witness, address, value.number + 1);
}

static void witness_comparison(struct witness *witness, struct value one, struct value other,
                               uint64_t last_read) {
  bool is_constant = other.kind == VALUE_NUMBER;
  witness->reaction->examines_outputs |= one.marks & FROM_OUTPUT && is_constant;
  if (!is_result(one))
    return;
  witness_event(witness, EVENT_USE, witness->after);
  if (is_constant && !other.marks && other.number == one.number)
    witness_event(witness, EVENT_MATCH, witness->after);
  if (other.marks & FROM_LATER_READ)
    witness_event(witness, EVENT_READ, last_read);
}

void witness_effect(struct witness *witness, const struct instruction *instruction,
                    const struct effect *effect, uint64_t last_read) {
  enum operation operation = instruction->operation;
  const struct operand *target = &instruction->target, *source = &instruction->source;
  witness_escape(witness, instruction->address, effect->escaped);
  if (operation == OP_TEST) {
    witness_comparison(witness, effect->left, number_value(0, 4, 0), last_read);
  } else if (operation == OP_COMPARE || operation == OP_SUBTRACT || operation == OP_XOR) {
    witness_comparison(witness, effect->left, effect->right, last_read);
    witness_comparison(witness, effect->right, effect->left, last_read);
  }
  // A switch loads its table and its masks for some of the codes that it then treats alike.
  bool loads_constant = operation == OP_ADDRESS || (operation == OP_MOVE && source->kind == OPERAND_NUMBER &&
                                                    target->kind == OPERAND_REGISTER);
  if (!(effect->marks & FROM_RESULT) && operation != OP_NOTHING && !loads_constant)
    witness_deed(witness, instruction->address, 0);
}

// Only unoptimised code keeps a value that it does not need: unchanged, in a variable of its own frame.
void witness_keeping(struct witness *witness, const struct machine *machine,
                     const struct instruction *instruction, const struct effect *effect, uint64_t top) {
  const struct operand *target = &instruction->target;
  struct value place = effect->stored_at;
  if (instruction->operation >= OP_COMPARE || instruction->operation == OP_PUSH)
    return;
  if (target->kind == OPERAND_REGISTER) {
    witness->is_kept |= !top && effect->marks & FROM_RESULT && CALLEE_SAVED_REGISTERS & 1U << target->base;
    return;
  }
  if (place.kind != VALUE_ON_STACK ||
      !((effect->marks | machine_marks_behind(machine, effect->right, 1)) & FROM_RESULT))
    return;
  bool is_plain = instruction->operation == OP_MOVE && is_result(effect->right);
  if (!top && is_plain && FRAME_BASE - place.number < STACK_BASE / 2)
    g_hash_table_add(witness->variables, GSIZE_TO_POINTER(place.number));
  else if (!top && is_plain)
    witness->is_kept = true;
  else if (place.number >= top || !(is_plain || value_is_on_stack(effect->right)))
    witness->reaction->used = true;
}
