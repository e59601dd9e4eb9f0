#include "cli/analysis/flow/drain_loop.h"

enum { MAX_STEPS = 32, RETURNED = 0 };

static bool reads_stored_error(struct code *code, const struct origin *origin,
                               const struct instruction *branch) {
  enum callee callee = callee_named(code_destination(code, branch).symbol);
  return callee == CALLEE_READS || callee == CALLEE_PEEKS || repeats_origin(code, origin, branch);
}

static bool loads_reader(struct code *code, const struct origin *origin,
                         const struct instruction *instruction) {
  if (instruction->operation != OP_MOVE || instruction->target.kind != OPERAND_REGISTER ||
      !operand_is_fixed_memory(&instruction->source))
    return false;
  struct instruction call = {.operation = OP_CALL, .target = instruction->source};
  return reads_stored_error(code, origin, &call);
}

static bool is_idle(struct machine *machine, struct code *code, const struct instruction *instruction) {
  struct effect effect = machine_execute(machine, code_binary(code), instruction);
  bool moves_stack = instruction->target.kind == OPERAND_REGISTER && instruction->target.base == RSP;
  enum operation operation = instruction->operation;
  return operation == OP_NOTHING || operation == OP_POP || operation == OP_LEAVE || moves_stack ||
         (effect.marks & FROM_RESULT && !effect.escaped.marks);
}

// The first instruction from `at` on that does something else than read the error and look at it.
static uint64_t first_deed(struct code *code, const struct origin *origin, struct machine machine,
                           uint64_t at) {
  const struct instruction *instruction = NULL;
  for (int i = 0; i < MAX_STEPS && (instruction = code_at(code, at)); i++) {
    enum operation operation = instruction->operation;
    struct value taken = value_of_condition(machine.registers[FLAGS], instruction->condition);
    if (operation == OP_RETURN || (operation == OP_JUMP && reads_stored_error(code, origin, instruction)))
      return RETURNED;
    if (operation == OP_CALL && reads_stored_error(code, origin, instruction)) {
      machine.registers[RAX] = number_value(0, 8, FROM_RESULT);
      at = instruction->next;
    } else if (operation == OP_JUMP && instruction->target.kind == OPERAND_NUMBER) {
      at = instruction->target.number;
    } else if (operation == OP_JUMP_IF && taken.kind == VALUE_NUMBER) {
      at = taken.number ? instruction->target.number : instruction->next;
    } else if (operation < OP_JUMP &&
               (is_idle(&machine, code, instruction) || loads_reader(code, origin, instruction))) {
      at = instruction->next;
    } else {
      break;
    }
  }
  return at;
}

bool branch_only_drains(struct code *code, const struct origin *origin, const struct machine *machine,
                        const struct instruction *branch) {
  return origin->callee != CALLEE_RUNTIME && first_deed(code, origin, *machine, branch->target.number) ==
                                                 first_deed(code, origin, *machine, branch->next);
}
