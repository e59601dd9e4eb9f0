#include "cli/analysis/flow/call_state.h"

enum { MAX_STEPS = 400000, GUESSED_FRAME_BYTES = 0x10000 };

struct collection {
  unsigned depth;     // of the function's frame
  uint64_t only;      // the return address of the one call that is wanted, or 0
  GHashTable *states; // by return address, a struct machine
};

static void free_machine(void *machine) {
  machine_clear(machine);
  g_free(machine);
}

static enum walk_order collect(void *context, struct path *path) {
  struct collection *collection = context;
  struct machine *machine = path->worlds;
  struct action *action = path->actions;
  uint64_t return_address = machine_frame(machine)->next.address;
  if (machine->depth < collection->depth)
    return END_PATH;
  if (action->kind != ACTION_CALL || machine->depth > collection->depth)
    return GO_ON;
  // The recorded function may be one that the called one has jumped to, or a part that the compiler has split
  // off.
  if (action->is_tail_call) {
    action->is_entered = collection->only && action->callee.address;
    return action->is_entered ? GO_ON : END_PATH;
  }
  if (collection->only && collection->only != return_address)
    return GO_ON;
  struct machine *known = g_hash_table_lookup(collection->states, GSIZE_TO_POINTER(return_address));
  if (known) {
    machines_join(known, machine, 1, machine_position(machine));
  } else {
    known = g_new(struct machine, 1);
    *known = machine_copy(machine);
    g_hash_table_insert(collection->states, GSIZE_TO_POINTER(return_address), known);
  }
  return GO_ON;
}

static GHashTable *collect_states(const struct machine *entry, uint64_t only) {
  struct collection collection = {entry->depth, only, g_hash_table_new_full(NULL, NULL, NULL, free_machine)};
  for (int entering = ENTER_SMALL_WITH_POINTERS; entering >= ENTER_NO_OTHERS; entering--) {
    struct walk walk = {.stepper = {.follows_throws = true, .context = &collection},
                        .world_count = 1,
                        .entering = entering,
                        .follows_handlers = true,
                        .steps_left = MAX_STEPS,
                        .visit = collect};
    if (walk_from(&walk, &(struct path){.worlds = {machine_copy(entry)}}))
      break;
    g_hash_table_remove_all(collection.states);
  }
  return collection.states;
}

// Where no walk leads to the call, the unwind tables give the frame, and all of it may have escaped.
static struct machine state_from_tables(struct code_address call) {
  struct frame_rule rule = binary_frame_rule_at(code_binary(call.program->code), call.address - 1);
  struct machine machine = machine_new(call);
  for (int i = 0; i < FLAGS; i++)
    machine.registers[i] = value_of_symbol(call.address + i, 0);
  machine.registers[RSP] = value_of_number(STACK_TOP - GUESSED_FRAME_BYTES);
  if (rule.is_known)
    machine.registers[rule.counts_from_rbp ? RBP : RSP] = value_of_number(STACK_TOP - rule.offset);
  g_array_append_vals(machine.escaped, &(struct extent){machine_stack_pointer(&machine), STACK_TOP}, 1);
  return machine;
}

// A part that a compiler has split off a function starts with that function's frame.
static bool is_entry(const struct binary *binary, uint64_t address) {
  struct frame_rule rule = binary_frame_rule_at(binary, address);
  return rule.is_known && !rule.counts_from_rbp && rule.offset == 8;
}

struct machine call_state_at(struct code_address call) {
  const struct binary *binary = code_binary(call.program->code);
  struct extent function = binary_function_at(binary, call.address - 1);
  GHashTable *states = g_hash_table_lookup(call.program->call_states, GSIZE_TO_POINTER(function.start));
  if (!states && function.end && is_entry(binary, function.start)) {
    struct machine entry = machine_new((struct code_address){call.program, function.start});
    states = collect_states(&entry, 0);
    machine_clear(&entry);
    g_hash_table_insert(call.program->call_states, GSIZE_TO_POINTER(function.start), states);
  }
  const struct machine *state = states ? g_hash_table_lookup(states, GSIZE_TO_POINTER(call.address)) : NULL;
  return state ? machine_copy(state) : state_from_tables(call);
}

// Where the call before which the machine stands leads, if that is in `callee`'s binary; else 0.
static uint64_t destination_of(struct machine *machine, struct code_address callee) {
  struct program *program = machine_frame(machine)->next.program;
  const struct instruction *call = code_call_before(program->code, machine_frame(machine)->next.address);
  if (!call)
    return 0;
  const struct binary *binary = code_binary(callee.program->code);
  const struct callee *named = callee_of(program, call);
  if (program != callee.program)
    return named->symbol && !g_strcmp0(named->symbol, binary_symbol_at(binary, callee.address - 1))
               ? binary_function_at(binary, callee.address - 1).start
               : 0;
  struct value target = read_operand(machine, &call->target);
  uint64_t address = 0;
  return named->address ? named->address : program_holds(program, &target, &address) ? address : 0;
}

static bool descend(struct machine *machine, struct code_address call) {
  struct code_address function = {call.program, destination_of(machine, call)};
  if (!function.address || !machine_enter(machine, function))
    return false;
  machine->entered = 0;
  machine->recorded--;
  g_autoptr(GHashTable) states = collect_states(machine, call.address);
  const struct machine *state = g_hash_table_lookup(states, GSIZE_TO_POINTER(call.address));
  if (state) {
    machine_clear(machine);
    *machine = machine_copy(state);
    machine->frames[machine->depth].is_tail_called = false;
  }
  return state;
}

bool call_state_within(struct call_chain chain, size_t callers, struct machine *machine) {
  *machine = call_state_at(chain.frames[callers]);
  machine->recorded = callers;
  while (machine->recorded)
    if (!descend(machine, chain.frames[machine->recorded - 1])) {
      machine_clear(machine);
      return false;
    }
  return true;
}

struct path path_after_call(const struct walk *walk, struct machine machine, const struct value *results) {
  struct path path = {.worlds = {machine}};
  enum callee_kind origin = walk->stepper.chain.origin;
  for (unsigned i = 0; i < walk->world_count; i++) {
    path.worlds[i] = i ? machine_copy(&machine) : machine;
    path.actions[i].callee.kind = CALLEE_RUNTIME;
  }
  if (origin == CALLEE_RUNTIME)
    walk_over_call(walk, &path);
  for (unsigned i = 0; i < walk->world_count; i++) {
    machine_clobber(&path.worlds[i], 0);
    path.worlds[i].registers[RAX] = results[i];
    path.worlds[i].has_read_elsewhere = false;
    if (origin != CALLEE_RUNTIME)
      path.worlds[i].stored_error = origin == CALLEE_PEEKS ? results[i] : value_of_number(0);
  }
  return path;
}
