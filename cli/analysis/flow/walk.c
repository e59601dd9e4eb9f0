#include "cli/analysis/flow/walk.h"

#include "cli/analysis/flow/drain_loop.h"
#include "cli/analysis/flow/frame.h"

enum {
  MAX_STEPS = 40000,         // in the function that a walk begins in, and as many in all that this calls
  MAX_CALLEE_STEPS = 3000,   // for one of its calls
  MAX_CALLS_AFTER_USE = 100, // a function that makes more has carried on
  MAX_CALL_DEPTH = 6,
  SMALL_FUNCTION_BYTES = 96,
  PROLOGUE_BYTES = 20,
  STACK_ARGUMENT_BYTES = 48,
};

// How the paths through a function end.
enum ending { RETURNS = 1, STOPS = 2, LEAVES = 4, UNFINISHED = 8 };

struct walker {
  struct code *code;
  GHashTable *callees; // by the address of a symbol's name, an enum callee
  GHashTable *endings; // by a function's address, whatever its arguments
};

struct walk {
  struct walker *walker;
  struct witness *witness;
  struct origin origin;
  uint64_t first_top; // rsp at that call
  int steps_left;     // in the functions that it calls
  bool wants_one_return;
  int calls_after_use;
};

// All paths that reach one address.
struct path {
  struct machine machine;
  uint64_t at, last_read;
  bool is_first_round; // no loop has led back to the call
  bool is_clearing;    // so far it has only freed memory and made unchecked calls of the runtime
  bool lends_frame;    // an entered function has taken the address of a variable of its own
  bool has_drained, is_pending;
};

// The paths through one function.
struct run {
  struct walk *walk;
  int depth; // 0 in the function that the walk began in
  int *steps_left;
  uint64_t top;      // rsp on entry; 0 at depth 0
  GHashTable *paths; // by address
  GQueue pending;
  unsigned endings;
  struct path returned;
};

struct walker *walker_new(struct code *code) {
  struct walker *walker = g_new(struct walker, 1);
  *walker = (struct walker){code, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
  return walker;
}

void walker_free(struct walker *walker) {
  g_hash_table_unref(walker->callees);
  g_hash_table_unref(walker->endings);
  g_free(walker);
}

static enum callee callee_of(struct walker *walker, const char *symbol) {
  void *callee = NULL;
  if (!g_hash_table_lookup_extended(walker->callees, symbol, NULL, &callee))
    g_hash_table_insert(walker->callees, (void *)symbol, callee = GINT_TO_POINTER(callee_named(symbol)));
  return GPOINTER_TO_INT(callee);
}

static bool join_paths(struct path *path, const struct path *other) {
  bool changed = machine_join(&path->machine, &other->machine) || other->is_clearing > path->is_clearing ||
                 other->is_first_round > path->is_first_round || other->lends_frame > path->lends_frame;
  path->lends_frame |= other->lends_frame;
  path->is_first_round |= other->is_first_round;
  path->is_clearing |= other->is_clearing;
  path->has_drained |= other->has_drained;
  return changed;
}

static void go_to(struct run *run, const struct path *from, uint64_t address) {
  struct path *path = g_hash_table_lookup(run->paths, GSIZE_TO_POINTER(address));
  if (path && (!join_paths(path, from) || path->is_pending))
    return;
  if (!path) {
    path = g_new(struct path, 1);
    *path = *from;
    path->at = address;
    g_hash_table_insert(run->paths, GSIZE_TO_POINTER(address), path);
  }
  path->is_pending = true;
  g_queue_push_tail(&run->pending, path);
}

static void end_by_return(struct run *run, const struct path *path) {
  if (run->endings & RETURNS)
    join_paths(&run->returned, path);
  else
    run->returned = *path;
  run->endings |= RETURNS;
}

// A result in a variable is left to frame_may_read, and one in a callee to the caller's view of that call.
static void lose_track(struct run *run, const struct path *path) {
  run->endings |= UNFINISHED;
  if (!run->depth && machine_marks(&path->machine, false) & FROM_RESULT)
    run->walk->witness->reaction->used = true;
}

static void forget_outputs(struct machine *machine) {
  for (size_t i = 0; i < G_N_ELEMENTS(argument_registers); i++) {
    struct value argument = machine->registers[argument_registers[i]];
    if (value_is_on_stack(argument))
      machine_forget(machine, (struct extent){argument.number, argument.number + OBJECT_BYTES});
  }
}

// No function of the runtime that returns an error code takes one.
static void call_runtime(struct run *run, struct path *path, enum callee callee) {
  struct witness *witness = run->walk->witness;
  if (callee == CALLEE_RUNTIME) {
    path->is_first_round &= witness->after != run->walk->origin.return_address;
    if (path->is_first_round)
      witness_event(witness, EVENT_NEXT_CALL, witness->after);
    machine_unmark(&path->machine, FROM_OUTPUT);
    forget_outputs(&path->machine);
  } else {
    path->last_read = witness->after;
    path->has_drained |= path->is_clearing && callee == CALLEE_READS;
  }
  machine_return(&path->machine, unknown_value(callee == CALLEE_RUNTIME ? FROM_LATER_CALL : FROM_LATER_READ));
}

static void call_unknown(struct run *run, struct path *path, const struct instruction *call) {
  struct machine *machine = &path->machine;
  struct witness *witness = run->walk->witness;
  for (size_t i = 0; i < G_N_ELEMENTS(argument_registers); i++) {
    struct value argument = machine->registers[argument_registers[i]];
    if (!(machine->written & 1U << argument_registers[i]) || argument.marks & MAY_BE_PADDING)
      continue;
    if (!run->depth && argument.kind == VALUE_ON_STACK &&
        machine_marks_behind(machine, argument, OBJECT_BYTES) & FROM_RESULT)
      g_hash_table_add(witness->lent, GSIZE_TO_POINTER(argument.number));
    argument.marks = machine_marks_behind(machine, argument, 1);
    witness_escape(witness, call->address, argument);
    if (!run->depth && !argument.marks && argument.kind == VALUE_NUMBER)
      witness_deed(witness, call->address, argument.number + 1);
  }
  struct value stack = machine->registers[RSP];
  // All that an entered function keeps in its frame may be part of what it passes on.
  uint64_t arguments = machine->written & 1U << RSP ? STACK_ARGUMENT_BYTES : 0;
  uint64_t reach = run->depth ? run->top - MIN(run->top, stack.number) : arguments;
  stack.marks = machine_marks_behind(machine, stack, reach);
  witness_escape(witness, call->address, stack);
  machine_forget(machine, (struct extent){path->lends_frame ? 0 : run->top, UINT64_MAX});
  machine_return(machine, unknown_value(0));
}

// gcc keeps a value in eax across a function that it knows to leave eax alone (-fipa-ra). A small function
// may be a wrapper of a read.
static bool is_worth_entering(const struct run *run, const struct machine *machine, uint64_t address) {
  unsigned marks = machine_marks_behind(machine, machine->registers[RSP], STACK_ARGUMENT_BYTES);
  for (size_t i = 0; i < G_N_ELEMENTS(argument_registers); i++)
    marks |= machine_marks_behind(machine, machine->registers[argument_registers[i]], OBJECT_BYTES);
  if (!run->depth)
    marks |= machine->registers[RAX].marks & FROM_RESULT;
  if (marks & (FROM_RESULT | FROM_OUTPUT | FROM_LATER_READ))
    return true;
  struct extent function = binary_function_at(code_binary(run->walk->walker->code), address);
  return run->depth < 2 && function.end && function.end - function.start <= SMALL_FUNCTION_BYTES;
}

// NOLINTBEGIN(misc-no-recursion): no deeper than MAX_CALL_DEPTH
static struct run run_function(struct walk *walk, int depth, int *steps_left, const struct path *start,
                               uint64_t address);

// Leaves `path` as it is after the call, unless the callee is UNFINISHED.
static unsigned enter(struct run *run, struct path *path, uint64_t address) {
  struct path start = *path;
  struct value *registers = start.machine.registers;
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (CALLEE_SAVED_REGISTERS & 1U << i)
      registers[i] = unknown_value(0);
  registers[RSP].number -= 8;
  int allowed = MIN(run->walk->steps_left, MAX_CALLEE_STEPS), left = allowed;
  struct run callee =
      run_function(run->walk, run->depth + 1, run->depth ? run->steps_left : &left, &start, address);
  run->walk->steps_left -= allowed - left;
  if (callee.endings & UNFINISHED || !(callee.endings & RETURNS))
    return callee.endings;

  struct machine *machine = &callee.returned.machine;
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (i == RSP || CALLEE_SAVED_REGISTERS & 1U << i)
      machine->registers[i] = path->machine.registers[i];
  machine_store(machine, 0, machine->registers[RSP].number, unknown_value(0));
  machine_unmark(machine, MAY_BE_PADDING);
  machine->written = 0;
  *path = callee.returned;
  return callee.endings;
}

// Finds the functions that never return, such as one that prints a message and exits.
static unsigned endings_of(const struct run *run, uint64_t address) {
  struct walker *walker = run->walk->walker;
  void *endings = NULL;
  if (g_hash_table_lookup_extended(walker->endings, GSIZE_TO_POINTER(address), NULL, &endings))
    return GPOINTER_TO_UINT(endings);
  if (run->depth >= MAX_CALL_DEPTH)
    return RETURNS;
  g_hash_table_insert(walker->endings, GSIZE_TO_POINTER(address), GUINT_TO_POINTER(RETURNS));
  g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct event));
  struct reaction ignored = {.events = events};
  struct witness witness = witness_new(&ignored);
  struct walk walk = {walker, &witness, .steps_left = MAX_CALLEE_STEPS, .wants_one_return = true};
  struct path start = {.machine.registers[RSP] = {STACK_BASE, VALUE_ON_STACK, 8, 0}};
  unsigned found = run_function(&walk, run->depth + 2, &walk.steps_left, &start, address).endings;
  found = found & (RETURNS | UNFINISHED) ? RETURNS : found;
  witness_clear(&witness);
  g_hash_table_insert(walker->endings, GSIZE_TO_POINTER(address), GUINT_TO_POINTER(found));
  return found;
}

// The ways in which the callee ends; `path` is where it returns.
static unsigned call(struct run *run, struct path *path, const struct instruction *instruction) {
  struct walk *walk = run->walk;
  struct machine *machine = &path->machine;
  struct pointer target = code_destination(walk->walker->code, instruction);
  enum callee callee = !run->depth && repeats_origin(walk->walker->code, &walk->origin, instruction)
                           ? walk->origin.callee
                           : callee_of(walk->walker, target.symbol);
  witness_deed(walk->witness, instruction->address, 0);
  witness_escape(walk->witness, instruction->address,
                 machine_read(machine, code_binary(walk->walker->code), &instruction->target));
  struct value status = value_cut(machine->registers[RDI], 1);
  switch (callee) {
  case CALLEE_RUNTIME:
  case CALLEE_READS:
  case CALLEE_PEEKS: call_runtime(run, path, callee); return RETURNS;
  case CALLEE_FREES: call_unknown(run, path, instruction); return RETURNS;
  case CALLEE_EXITS:
    call_unknown(run, path, instruction);
    return status.kind == VALUE_NUMBER && !status.number ? LEAVES : STOPS;
  case CALLEE_ABORTS: return STOPS;
  case CALLEE_LEAVES: call_unknown(run, path, instruction); return LEAVES;
  case CALLEE_UNREACHABLE: return 0;
  case CALLEE_UNKNOWN: break;
  }
  if (target.address && !walk->wants_one_return && run->depth < MAX_CALL_DEPTH &&
      machine->registers[RSP].kind == VALUE_ON_STACK && is_worth_entering(run, machine, target.address)) {
    unsigned endings = enter(run, path, target.address);
    // Nearly any function can throw, so that counts only where it must.
    if (!(endings & UNFINISHED))
      return endings & RETURNS ? RETURNS : endings;
  }
  call_unknown(run, path, instruction);
  if (path->is_clearing)
    witness_event(walk->witness, EVENT_FIRST_CALL,
                  run->depth || instruction->operation == OP_CALL ? walk->witness->after : 0);
  path->is_clearing = false;
  path->has_drained &= !run->depth;
  return target.address ? endings_of(run, target.address) : RETURNS;
}

static void branch(struct run *run, struct path *path, const struct instruction *jump) {
  struct walk *walk = run->walk;
  struct reaction *reaction = walk->witness->reaction;
  struct value taken = value_of_condition(path->machine.registers[FLAGS], jump->condition);
  if (taken.marks & FROM_RESULT &&
      !branch_only_drains(walk->walker->code, &walk->origin, &path->machine, jump)) {
    reaction->used = true;
    reaction->acts_alone |= !(taken.marks & FROM_LATER_READ);
  }
  path->is_clearing &= !(taken.marks & FROM_LATER_CALL);
  if (taken.kind != VALUE_NUMBER || taken.number)
    go_to(run, path, jump->target.number);
  if (taken.kind != VALUE_NUMBER || !taken.number)
    go_to(run, path, jump->next);
}

// Whether the stack is as it is at a function's entry, and not as at a call.
static bool is_unaligned(const struct run *run, const struct path *path) {
  return (path->machine.registers[RSP].number - run->walk->first_top) % 16 == 8;
}

static bool has_left_frame(const struct run *run, const struct path *path) {
  struct value top = path->machine.registers[RSP];
  return !run->depth && top.kind == VALUE_ON_STACK &&
         (top.number == FRAME_BASE + 8 || is_unaligned(run, path));
}

static void jump(struct run *run, struct path *path, const struct instruction *instruction) {
  struct walker *walker = run->walk->walker;
  const struct operand *target = &instruction->target;
  struct pointer destination = code_destination(walker->code, instruction);
  struct value address = machine_read(&path->machine, code_binary(walker->code), target);
  // A jump through one pointer in memory is a tail call, and so is one through a register once the frame is
  // gone. Any other could be a switch.
  bool is_call = target->kind == OPERAND_MEMORY
                     ? target->index == NO_REGISTER
                     : target->kind == OPERAND_REGISTER && has_left_frame(run, path);
  if (is_call || (destination.symbol && (destination.address != target->number ||
                                         callee_of(walker, destination.symbol) != CALLEE_UNKNOWN))) {
    path->machine.registers[RSP].number += 8;
    unsigned endings = call(run, path, instruction);
    run->endings |= endings & ~RETURNS;
    if (endings & RETURNS)
      end_by_return(run, path);
  } else if (address.kind == VALUE_NUMBER) {
    run->walk->witness->reaction->used |= address.marks & FROM_RESULT;
    go_to(run, path, address.number);
  } else {
    lose_track(run, path);
  }
}

// To align the stack, gcc may push any register before an odd number of arguments, and clang in a prologue.
static bool may_be_padding(const struct run *run, const struct path *path, const struct instruction *push) {
  const struct walk *walk = run->walk;
  struct extent function = binary_function_at(code_binary(walk->walker->code), push->address);
  return is_unaligned(run, path) || (push->address - function.start < PROLOGUE_BYTES &&
                                     !extent_holds(function, walk->origin.return_address - 1));
}

static void execute(struct run *run, struct path *path, const struct instruction *instruction) {
  struct witness *witness = run->walk->witness;
  struct machine *machine = &path->machine;
  struct effect effect = machine_execute(machine, code_binary(run->walk->walker->code), instruction);
  if (instruction->operation == OP_PUSH && effect.left.marks & FROM_RESULT &&
      instruction->target.kind == OPERAND_REGISTER && may_be_padding(run, path, instruction)) {
    effect.left.marks |= MAY_BE_PADDING;
    machine_store(machine, machine->registers[RSP].number, 8, effect.left);
  }
  const struct operand *target = &instruction->target;
  path->lends_frame |= target->kind == OPERAND_REGISTER && target->base != RSP && target->base != RBP &&
                       value_is_on_stack(machine->registers[target->base]) &&
                       machine->registers[target->base].number < run->top;
  witness_effect(witness, instruction, &effect, path->last_read);
  witness_keeping(witness, machine, instruction, &effect, run->top);
}

// Whether nothing that is still to come on this path can have to do with the result.
static bool is_spent(const struct run *run, const struct path *path) {
  const struct witness *witness = run->walk->witness;
  return !run->depth && !witness->reaction->used && !witness->is_kept && !path->is_clearing &&
         !g_hash_table_size(witness->variables) &&
         !(machine_marks(&path->machine, true) & (FROM_RESULT | FROM_OUTPUT));
}

// Whether the path goes on to the next instruction.
static bool step(struct run *run, struct path *path, const struct instruction *instruction) {
  unsigned endings = 0;
  switch (instruction->operation) {
  case OP_JUMP: jump(run, path, instruction); return false;
  case OP_JUMP_IF: branch(run, path, instruction); return false;
  case OP_RETURN: end_by_return(run, path); return false;
  case OP_TRAP: run->endings |= STOPS; return false;
  case OP_CALL:
    if (!run->depth && run->walk->witness->reaction->used &&
        ++run->walk->calls_after_use > MAX_CALLS_AFTER_USE) {
      lose_track(run, path);
      return false;
    }
    endings = call(run, path, instruction);
    // Only a call that never returns is the last of its function.
    if (endings & RETURNS &&
        binary_function_at(code_binary(run->walk->walker->code), instruction->address).end ==
            instruction->next)
      endings = LEAVES;
    run->endings |= endings & ~RETURNS;
    return endings & RETURNS;
  default: execute(run, path, instruction); return true;
  }
}

static void follow_path(struct run *run, struct path path) {
  struct walk *walk = run->walk;
  struct witness *witness = walk->witness;
  for (uint64_t at = path.at;;) {
    const struct instruction *instruction = code_at(walk->walker->code, at);
    if (!instruction || --*run->steps_left < 0 || is_spent(run, &path)) {
      lose_track(run, &path);
      return;
    }
    if (!run->depth) {
      witness->after = instruction->next;
      g_hash_table_add(witness->visited, GSIZE_TO_POINTER(at));
    }
    bool goes_on = step(run, &path, instruction);
    witness->reaction->drains |= path.has_drained && !run->depth;
    if (!goes_on)
      return;
    at = instruction->next;
  }
}

static struct run run_function(struct walk *walk, int depth, int *steps_left, const struct path *start,
                               uint64_t address) {
  g_autoptr(GHashTable) paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  struct run run = {walk, depth, steps_left, .paths = paths};
  run.top = depth ? start->machine.registers[RSP].number : 0;
  go_to(&run, start, address);
  unsigned enough = (depth ? UNFINISHED : 0) | (walk->wants_one_return ? RETURNS : 0);
  for (struct path *path; !(run.endings & enough) && (path = g_queue_pop_head(&run.pending));) {
    path->is_pending = false;
    follow_path(&run, *path);
  }
  g_queue_clear(&run.pending);
  return run;
}
// NOLINTEND(misc-no-recursion)

void walk_after_call(struct walker *walker, struct origin origin, const struct machine *machine,
                     struct value result, struct witness *witness) {
  struct walk walk = {walker, witness, origin, machine->registers[RSP].number, .steps_left = MAX_STEPS};
  struct path start = {.machine = *machine, .is_first_round = true, .is_clearing = true};
  forget_outputs(&start.machine);
  machine_return(&start.machine, result);
  struct run run = run_function(&walk, 0, &(int){MAX_STEPS}, &start, origin.return_address);
  struct reaction *reaction = witness->reaction;
  reaction->returns = run.endings & RETURNS;
  reaction->stops = run.endings & STOPS;
  reaction->leaves = run.endings & LEAVES;
  reaction->is_unfinished = run.endings & UNFINISHED;
  reaction->leaves_drain_to_caller = reaction->returns && run.returned.is_clearing;
  reaction->returned = run.returned.machine.registers[RAX];
}
