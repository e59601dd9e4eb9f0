#include "cli/analysis/flow/step.h"

#include "common/hash.h"

enum { MAX_KNOWN_LOOPS = 64, MAX_TABLE_ENTRIES = 2048 };

static struct program *program_of(const struct machine *machine) {
  return machine_frame(machine)->next.program;
}

// Of the outermost frame, only what the ABI lets a function return, and an exception, reach the caller.
static bool leave_frame(const struct stepper *stepper, struct machine *machine) {
  if (machine->depth) {
    machine_leave(machine);
    return true;
  }
  machine_clobber(machine, RESULT_REGISTERS);
  if (!stepper || !stepper->state_at || machine->recorded + 1 >= stepper->chain.depth ||
      (stepper->needs_known_result && !value_is_number(&machine->registers[RAX], 1, &(uint64_t){0})))
    return false;
  struct machine caller = stepper->state_at(stepper->chain.frames[machine->recorded + 1]);
  machine_clobber(&caller, 0);
  // No function that the C library calls returns a structure.
  uint64_t results = program_of(&caller)->is_c_library ? REGISTER_BIT(RAX) : RESULT_REGISTERS;
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (results & REGISTER_BIT(i))
      caller.registers[i] = machine->registers[i];
  for (guint i = 0; i < machine->memory->len; i++) {
    const struct memory_line *line = &g_array_index(machine->memory, struct memory_line, i);
    if (line->address - EXCEPTION_OBJECT < EXCEPTION_BYTES)
      machine_store(&caller, line->address, VALUE_BYTES, &line->value);
  }
  caller.recorded = machine->recorded + 1;
  caller.epoch = machine->epoch;
  caller.stored_error = machine->stored_error;
  caller.thrown_type = machine->thrown_type;
  caller.has_read_elsewhere = machine->has_read_elsewhere;
  machine_clear(machine);
  *machine = caller;
  return true;
}

enum action_kind step_return(const struct stepper *stepper, struct machine *machine) {
  return leave_frame(stepper, machine) ? ACTION_NONE : ACTION_RETURN;
}

static void land(struct machine *machine, const struct landing_pad *pad, struct value selector) {
  machine_clobber(machine, 0);
  machine->registers[RAX] = value_of_number(EXCEPTION_OBJECT);
  machine->registers[RDX] = selector;
  machine_go_to(machine, pad->address);
}

static const struct landing_pad *pad_of(const struct machine *machine) {
  return program_landing_pad(program_of(machine), machine_frame(machine)->next.address);
}

bool step_to_any_handler(struct machine *machine) {
  machine->thrown_type = (struct value){0};
  while (!pad_of(machine)->address)
    if (pad_of(machine)->terminates || !leave_frame(NULL, machine))
      return false;
  land(machine, pad_of(machine), value_of_symbol(machine->epoch, 0));
  return true;
}

// Another type's clause may be for a base class, which is not looked up.
static enum action_kind unwind(const struct stepper *stepper, struct machine *machine) {
  if (!machine->thrown_type.bytes[0])
    return stepper->follows_throws && step_to_any_handler(machine) ? ACTION_NONE : ACTION_THROW;
  while (stepper->follows_throws && !pad_of(machine)->terminates) {
    const struct landing_pad *pad = pad_of(machine);
    if (!pad->address) {
      if (!leave_frame(stepper, machine))
        break;
      continue;
    }
    const struct catch_clause *clause = pad->clauses;
    struct value type = clause->is_indirect && clause->type
                            ? program_pointer(program_of(machine), clause->type)
                            : value_of_number(program_of(machine)->base + clause->type);
    if (clause->type && values_differ(&type, &machine->thrown_type, 8, false))
      break;
    land(machine, pad, value_of_number(clause->selector));
    return ACTION_NONE;
  }
  return ACTION_THROW;
}

static void return_from_library(struct machine *machine, struct value result) {
  machine_clobber(machine, 0);
  machine->registers[RAX] = result;
}

// Does the calls that change only the machine. For any other, it gives ACTION_CALL.
static enum action_kind call_known(const struct stepper *stepper, struct machine *machine,
                                   enum callee_kind kind) {
  struct value *registers = machine->registers, result = value_of_number(EXCEPTION_OBJECT);
  switch (kind) {
  case CALLEE_COUNTS: return ACTION_NONE;
  case CALLEE_DOES_NOTHING: result = value_of_number(0); break; // AddressSanitizer then uses the real stack
  case CALLEE_COPIES:
  case CALLEE_FILLS:
    if (!(kind == CALLEE_COPIES ? copy_memory : fill_memory)(machine, &registers[RDI], &registers[RSI],
                                                             &registers[RDX], 1))
      return ACTION_CALL;
    result = registers[RDI];
    break;
  case CALLEE_ENDS_CATCH:
  case CALLEE_NEW_EXCEPTION:
    machine_erase(machine, (struct extent){EXCEPTION_OBJECT, EXCEPTION_OBJECT + EXCEPTION_BYTES});
    break;
  case CALLEE_BEGINS_CATCH: break;
  case CALLEE_THROWS: machine->thrown_type = registers[RSI]; return unwind(stepper, machine);
  case CALLEE_RETHROWS: return unwind(stepper, machine);
  case CALLEE_RESUMES:
    return leave_frame(machine->thrown_type.bytes[0] ? stepper : NULL, machine) ? unwind(stepper, machine)
                                                                                : ACTION_THROW;
  default: return ACTION_CALL;
  }
  return_from_library(machine, result);
  return ACTION_NONE;
}

// A call through the pointer that the first call went through, as in a loop or with a function from dlsym.
static bool repeats_origin(const struct stepper *stepper, struct program *program,
                           const struct instruction *call) {
  if (!stepper->chain.depth || stepper->chain.frames->program != program)
    return false;
  const struct instruction *origin = code_call_before(program->code, stepper->chain.frames->address);
  uint64_t pointer = code_pointer_of(program->code, call);
  return origin && (call == origin || (pointer && pointer == code_pointer_of(program->code, origin)));
}

static void call(const struct stepper *stepper, struct machine *machine, struct action *action) {
  struct program *program = program_of(machine);
  const struct instruction *instruction = action->instruction;
  uint64_t address = 0;
  action->callee = *callee_of(program, instruction);
  if (!action->callee.symbol && !action->callee.address) {
    if (program_holds(program, &action->target, &address))
      action->callee = callee_named(binary_symbol_at(code_binary(program->code), address), address);
    else if (repeats_origin(stepper, program, instruction))
      action->callee.kind = stepper->chain.origin;
  }
  uint64_t buffer = action->callee.prints_to_buffer ? private_address(&machine->registers[RDI]) : 0;
  struct object object = buffer ? machine_object_at(machine, buffer) : (struct object){0};
  machine_erase(machine, (struct extent){buffer, object.is_exact ? object.extent.end : buffer + 1});
  action->kind = call_known(stepper, machine, action->callee.kind);
  if (action->kind == ACTION_NONE && action->is_tail_call && callee_may_return(program, &action->callee))
    action->kind = step_return(stepper, machine);
}

static void go(struct machine *machine, struct action *action, uint64_t address, unsigned *loops) {
  if (address <= action->instruction->address && ++*loops > MAX_KNOWN_LOOPS)
    action->kind = ACTION_LOOP;
  machine_go_to(machine, address);
}

static bool starts_function(const struct program *program, uint64_t address) {
  return binary_function_at(code_binary(program->code), address).start == address;
}

static void jump(const struct stepper *stepper, struct machine *machine, struct action *action,
                 unsigned *loops) {
  struct program *program = program_of(machine);
  const struct instruction *instruction = action->instruction;
  uint64_t address = instruction->target.number;
  bool is_direct = instruction->target.kind == OPERAND_NUMBER;
  bool is_known = is_direct || program_holds(program, &action->target, &address);
  bool has_no_frame = machine_stack_pointer(machine) + 8 == machine_frame(machine)->top;
  bool is_through_table = !is_known && machine->table.address &&
                          binary_is_constant(code_binary(program->code), machine->table.address);
  // Each entry of the PLT ends in a jump through a pointer, and is followed up to that.
  action->is_tail_call =
      is_known ? has_no_frame && starts_function(program, address) &&
                     !(is_direct && code_pointer_of(program->code, instruction))
               : !is_through_table && (has_no_frame || code_pointer_of(program->code, instruction));
  action->is_tail_call |= !is_direct && code_pointer_of(program->code, instruction);
  if (is_through_table && !action->is_tail_call)
    action->target = value_of_symbol(hash_word(machine->table.index, machine->table.last_index), 0);
  if (action->is_tail_call)
    call(stepper, machine, action);
  else if (is_known)
    go(machine, action, address, loops);
  else
    action->kind =
        is_through_table && machine->table.last_index < MAX_TABLE_ENTRIES ? ACTION_BRANCH : ACTION_LOST;
}

// A program that runs well passes the checks that a compiler adds.
static void branch(struct machine *machine, struct action *action, unsigned *loops) {
  const struct instruction *instruction = action->instruction;
  action->target.bytes[0] = value_condition(&machine->registers[FLAGS], instruction->condition & ~1U);
  uint64_t holds = 0;
  machine->table.address = 0;
  if (value_is_number(&action->target, 1, &holds) ? holds != (instruction->condition & 1U)
                                                  : is_failed_check(program_of(machine), instruction->next))
    go(machine, action, instruction->target.number, loops);
  else if (!value_is_number(&action->target, 1, &holds) &&
           !is_failed_check(program_of(machine), instruction->target.number))
    action->kind = ACTION_BRANCH;
}

static bool is_undecided_move(const struct machine *machine, struct action *action) {
  action->target.bytes[0] = value_condition(&machine->registers[FLAGS], action->instruction->condition & ~1U);
  if (action->target.bytes[0] & BYTE_IS_SYMBOL)
    action->kind = ACTION_BRANCH;
  return action->kind == ACTION_BRANCH;
}

void step(const struct stepper *stepper, struct machine *machine, struct action *action, unsigned *loops) {
  const struct instruction *instruction =
      code_at(program_of(machine)->code, machine_frame(machine)->next.address);
  action->instruction = instruction;
  action->kind = instruction ? ACTION_NONE : ACTION_LOST;
  action->is_tail_call = action->is_entered = false;
  if (!instruction)
    return;
  machine_go_to(machine, instruction->next);
  if (instruction->operation == OP_JUMP || instruction->operation == OP_CALL)
    action->target = read_operand(machine, &instruction->target);
  if (instruction->operation == OP_MOVE_IF && stepper->branches_at_moves &&
      is_undecided_move(machine, action))
    return;
  struct effect effect;
  switch (instruction->operation) {
  case OP_JUMP: jump(stepper, machine, action, loops); return;
  case OP_JUMP_IF: branch(machine, action, loops); return;
  case OP_CALL: call(stepper, machine, action); return;
  case OP_RETURN: action->kind = step_return(stepper, machine); return;
  case OP_TRAP: action->kind = ACTION_HALT; return;
  default: execute(machine, instruction, &effect);
  }
  if (effect.compares && stepper->compared)
    stepper->compared(stepper->context, machine, &effect);
  if (effect.stores)
    *action = (struct action){ACTION_STORE, instruction, .size = effect.size, .target = effect.other,
                              .data = effect.data};
}

unsigned branch_arm_count(const struct machine *machine, const struct action *action) {
  return action->instruction->operation == OP_JUMP ? machine->table.last_index + 1 : 2;
}

// A table of four-byte entries holds distances from its own start.
static uint64_t table_entry(const struct machine *machine, unsigned index) {
  uint64_t size = machine->table.entry_size == 4 ? 4 : 8, entry = 0;
  binary_read(code_binary(program_of(machine)->code), machine->table.address + index * size, &entry, size);
  return size == 4 ? machine->table.address + (int32_t)entry : entry;
}

void take_branch(struct machine *machine, struct action *action, unsigned arm) {
  struct instruction move = *action->instruction;
  bool holds = arm != (move.condition & 1U);
  action->kind = ACTION_NONE;
  if (move.operation == OP_MOVE_IF) {
    move.operation = OP_MOVE;
    move.source = holds ? move.source : move.target;
    execute(machine, &move, &(struct effect){0});
  } else if (move.operation == OP_JUMP || holds) {
    machine_go_to(machine, move.operation == OP_JUMP ? table_entry(machine, arm) : move.target.number);
  }
}

bool call_returns(const struct machine *machine, const struct action *call) {
  struct program *program = machine_frame(machine)->next.program;
  return callee_may_return(program, &call->callee) &&
         (call->is_tail_call ||
          binary_function_at(code_binary(program->code), call->instruction->address).end !=
              call->instruction->next);
}
