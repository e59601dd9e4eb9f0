#include "cli/analysis/flow/flow.h"

#include "cli/analysis/flow/frame.h"
#include "cli/analysis/flow/walk.h"

struct flow {
  struct code *code;
  struct walker *walker;
  GHashTable *readings;
  GHashTable *reactions; // by the bytes of the question
};

static void free_reaction(void *data) {
  struct reaction *reaction = data;
  g_array_unref(reaction->events);
  g_free(reaction);
}

struct flow *flow_new(struct code *code) {
  struct flow *flow = g_new(struct flow, 1);
  flow->code = code;
  flow->walker = walker_new(flow->code);
  flow->readings = frame_readings_new();
  flow->reactions =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, free_reaction);
  return flow;
}

void flow_free(struct flow *flow) {
  g_hash_table_unref(flow->reactions);
  g_hash_table_unref(flow->readings);
  walker_free(flow->walker);
  g_free(flow);
}

static bool may_read_variables(struct code *code, uint64_t return_address, const struct witness *witness) {
  GHashTableIter variables, objects;
  g_hash_table_iter_init(&variables, witness->variables);
  for (void *key; g_hash_table_iter_next(&variables, &key, NULL);) {
    uint64_t variable = GPOINTER_TO_SIZE(key);
    if (frame_may_read(code, return_address, variable, witness->visited))
      return true;
    g_hash_table_iter_init(&objects, witness->lent);
    for (void *object; g_hash_table_iter_next(&objects, &object, NULL);)
      if (variable - GPOINTER_TO_SIZE(object) < OBJECT_BYTES &&
          frame_may_be_member(code, return_address, variable, GPOINTER_TO_SIZE(object)))
        return true;
  }
  return false;
}

static struct reaction *find_reaction(struct flow *flow, uint64_t return_address, enum callee origin,
                                      struct value result) {
  struct machine machine;
  g_autoptr(GArray) outputs = g_array_new(false, false, sizeof(struct extent));
  const struct instruction *call =
      frame_before_call(flow->code, flow->readings, return_address, &machine, outputs);
  for (guint i = 0; origin == CALLEE_RUNTIME && i < outputs->len; i++) {
    struct extent output = g_array_index(outputs, struct extent, i);
    machine_store(&machine, output.start, output.end - output.start, unknown_value(FROM_OUTPUT));
  }

  struct reaction *reaction = g_new0(struct reaction, 1);
  reaction->events = g_array_new(false, false, sizeof(struct event));
  struct witness witness = witness_new(reaction);
  walk_after_call(flow->walker, (struct origin){origin, return_address, call}, &machine, result, &witness);

  // What is kept and not returned is needed by code that no path led to, such as an exception handler.
  reaction->used |=
      witness.is_kept && (!(reaction->returned.marks & FROM_RESULT) || g_hash_table_size(witness.lent));
  reaction->used = reaction->used || may_read_variables(flow->code, return_address, &witness);
  witness_clear(&witness);
  return reaction;
}

const struct reaction *flow_follow(struct flow *flow, uint64_t return_address, enum callee origin,
                                   struct value result) {
  result.marks = FROM_RESULT | (result.marks & COMPUTED);
  const uint64_t question[] = {return_address, origin, result.kind, result.size, result.number, result.marks};
  g_autoptr(GBytes) key = g_bytes_new(question, sizeof question);
  struct reaction *reaction = g_hash_table_lookup(flow->reactions, key);
  if (!reaction) {
    reaction = find_reaction(flow, return_address, origin, result);
    g_hash_table_insert(flow->reactions, g_steal_pointer(&key), reaction);
  }
  return reaction;
}

bool flow_constant_argument(struct code *code, uint64_t return_address, int index, uint32_t *value) {
  struct machine machine;
  g_autoptr(GArray) outputs = g_array_new(false, false, sizeof(struct extent));
  g_autoptr(GHashTable) readings = frame_readings_new();
  frame_before_call(code, readings, return_address, &machine, outputs);
  *value = (uint32_t)machine.registers[argument_registers[index]].number;
  return value_is(machine.registers[argument_registers[index]], (int32_t)*value);
}
