#include "cli/analysis/flow/call_state.h"

#include <string.h>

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
  struct machine *machine = path->machines;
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
                        .machine_count = 1,
                        .entering = entering,
                        .follows_handlers = true,
                        .steps_left = MAX_STEPS,
                        .visit = collect};
    if (walk_from(&walk, &(struct path){.machines = {machine_copy(entry)}}))
      break;
    g_hash_table_remove_all(collection.states);
  }
  return collection.states;
}

// Where no walk leads to the call, the unwind tables give the frame, and all of it may have escaped.
static struct machine state_from_tables(struct code_address call) {
  struct cfa cfa = binary_cfa_at(code_binary(call.program->code), call.address - 1);
  struct machine machine = machine_new(call);
  machine.is_guessed = true;
  for (int i = 0; i < FLAGS; i++)
    machine.registers[i] = value_of_symbol(call.address + i, 0);
  machine.registers[RSP] = value_of_number(STACK_TOP - GUESSED_FRAME_BYTES);
  if (cfa.is_known)
    machine.registers[cfa.counts_from_rbp ? RBP : RSP] = value_of_number(STACK_TOP - cfa.offset);
  g_array_append_vals(machine.escaped, &(struct extent){machine_stack_pointer(&machine), STACK_TOP}, 1);
  return machine;
}

static bool is_entry(const struct binary *binary, uint64_t address) {
  struct cfa cfa = binary_cfa_at(binary, address);
  return address && cfa.is_known && !cfa.counts_from_rbp && cfa.offset == 8;
}

struct named_function {
  char *name;
  uint64_t start;
};

static void find_named(void *context, const char *name, struct extent code) {
  struct named_function *wanted = context;
  wanted->start = !wanted->start && g_str_equal(name, wanted->name) ? code.start : wanted->start;
}

// gcc splits off what seldom runs, as NAME.cold. That starts with the function's frame, and mostly jumps back
// into it.
static uint64_t entry_of(struct program *program, struct extent part) {
  const struct binary *binary = code_binary(program->code);
  const char *symbol = binary_symbol_at(binary, part.start),
             *suffix = symbol ? strstr(symbol, ".cold") : NULL;
  if (!suffix && is_entry(binary, part.start))
    return part.start;
  for (const struct instruction *at = code_at(program->code, part.start); at && at->address < part.end;
       at = code_at(program->code, at->next)) {
    bool jumps =
        (at->operation == OP_JUMP || at->operation == OP_JUMP_IF) && at->target.kind == OPERAND_NUMBER;
    uint64_t start = jumps && !extent_holds(part, at->target.number)
                         ? binary_function_at(binary, at->target.number).start
                         : 0;
    if (start != at->target.number && is_entry(binary, start))
      return start;
  }
  struct named_function whole = {suffix ? g_strndup(symbol, suffix - symbol) : NULL, 0};
  if (whole.name)
    binary_visit_symbols(binary, find_named, &whole);
  g_free(whole.name);
  return whole.start;
}

struct machine call_state_at(struct code_address call) {
  struct extent function = binary_function_at(code_binary(call.program->code), call.address - 1);
  void *key = GSIZE_TO_POINTER(function.start), *states = NULL;
  if (function.end && !g_hash_table_lookup_extended(call.program->call_states, key, NULL, &states)) {
    struct machine entry = machine_new((struct code_address){call.program, entry_of(call.program, function)});
    states = entry.frames->next.address ? collect_states(&entry, 0) : NULL;
    machine_clear(&entry);
    g_hash_table_insert(call.program->call_states, key, states);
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
  struct path path = {.machines = {machine}};
  enum callee_kind origin = walk->stepper.chain.origin;
  for (unsigned i = 0; i < walk->machine_count; i++) {
    path.machines[i] = i ? machine_copy(&machine) : machine;
    path.actions[i].callee.kind = CALLEE_RUNTIME;
  }
  if (origin == CALLEE_RUNTIME)
    walk_over_call(walk, &path);
  for (unsigned i = 0; i < walk->machine_count; i++) {
    machine_clobber(&path.machines[i], 0);
    path.machines[i].registers[RAX] = results[i];
    path.machines[i].has_read_elsewhere = false;
    path.machines[i].new_words = path.machines[i].new_variables = 0;
    if (origin != CALLEE_RUNTIME)
      path.machines[i].stored_error = origin == CALLEE_PEEKS ? results[i] : value_of_number(0);
  }
  return path;
}
