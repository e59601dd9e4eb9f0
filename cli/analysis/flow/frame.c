#include "cli/analysis/flow/frame.h"

// The function around a call, in order. Empty unless all of it can be decoded.
static GPtrArray *list_instructions(struct code *code, uint64_t return_address) {
  GPtrArray *list = g_ptr_array_new();
  struct extent function = binary_function_at(code_binary(code), return_address - 1);
  for (uint64_t at = function.start;
       at < function.end && function.end - function.start <= MAX_FUNCTION_BYTES;) {
    const struct instruction *instruction = code_at(code, at);
    if (!instruction) {
      g_ptr_array_set_size(list, 0);
      break;
    }
    g_ptr_array_add(list, (void *)instruction);
    at = instruction->next;
  }
  return list;
}

static struct value stack_address(uint64_t number) {
  return (struct value){number, VALUE_ON_STACK, 8, 0};
}

static void keep_only_frame(struct machine *machine, struct value top) {
  struct value base = machine->registers[RBP];
  *machine = (struct machine){0};
  machine->registers[RSP] = top.kind == VALUE_ON_STACK ? top : stack_address(STACK_BASE);
  if (base.kind == VALUE_ON_STACK && base.number == FRAME_BASE)
    machine->registers[RBP] = base;
}

static void note_set(GHashTable *set_bytes, struct value address, uint64_t size) {
  for (uint64_t i = 0; address.kind == VALUE_ON_STACK && i < MIN(size, OBJECT_BYTES); i++)
    g_hash_table_add(set_bytes, GSIZE_TO_POINTER(address.number + i));
}

static void find_outputs(const struct machine *machine, GHashTable *set_bytes, GArray *outputs) {
  for (size_t i = 0; i < G_N_ELEMENTS(argument_registers); i++) {
    struct value argument = machine->registers[argument_registers[i]];
    struct extent output = {argument.number, argument.number};
    while (argument.kind == VALUE_ON_STACK && output.end - output.start < OBJECT_BYTES &&
           g_hash_table_contains(set_bytes, GSIZE_TO_POINTER(output.end)))
      output.end++;
    if (output.end > output.start)
      g_array_append_val(outputs, output);
  }
}

static bool sets_frame_pointer(const struct machine *machine, const struct instruction *instruction) {
  const struct operand *target = &instruction->target, *source = &instruction->source;
  return instruction->operation == OP_MOVE && target->kind == OPERAND_REGISTER && target->base == RBP &&
         source->kind == OPERAND_REGISTER && source->base == RSP &&
         machine->registers[RSP].number == STACK_BASE - 8;
}

// How far a function has been read. Calls are mostly asked about in their order, so each goes on from the
// last.
struct reading {
  GPtrArray *instructions;
  GHashTable *targets, *set_bytes;
  guint next;
  struct machine machine;
  struct value base, top_at_branch;
};

static void free_reading(void *data) {
  struct reading *reading = data;
  g_ptr_array_unref(reading->instructions);
  g_hash_table_unref(reading->targets);
  g_hash_table_unref(reading->set_bytes);
  g_free(reading);
}

GHashTable *frame_readings_new(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, free_reading);
}

static const struct instruction *instruction_of(const struct reading *reading, guint index) {
  return index < reading->instructions->len ? reading->instructions->pdata[index] : NULL;
}

static struct reading *reading_before(struct code *code, GHashTable *readings, uint64_t return_address) {
  void *start = GSIZE_TO_POINTER(binary_function_at(code_binary(code), return_address - 1).start);
  struct reading *reading = g_hash_table_lookup(readings, start);
  if (reading && (!reading->next || instruction_of(reading, reading->next - 1)->next < return_address))
    return reading;
  reading = g_new(struct reading, 1);
  *reading = (struct reading){.instructions = list_instructions(code, return_address),
                              .targets = g_hash_table_new(NULL, NULL),
                              .set_bytes = g_hash_table_new(NULL, NULL)};
  keep_only_frame(&reading->machine, reading->top_at_branch);
  for (guint i = 0; i < reading->instructions->len; i++) {
    const struct instruction *instruction = instruction_of(reading, i);
    if (instruction->operation == OP_JUMP || instruction->operation == OP_JUMP_IF)
      g_hash_table_add(reading->targets, GSIZE_TO_POINTER(instruction->target.number));
  }
  g_hash_table_insert(readings, start, reading);
  return reading;
}

static void read_instruction(struct code *code, struct reading *reading,
                             const struct instruction *instruction) {
  struct machine *machine = &reading->machine;
  enum operation operation = instruction->operation;
  if (sets_frame_pointer(machine, instruction)) {
    machine->registers[RBP] = reading->base = stack_address(FRAME_BASE);
  } else if (operation < OP_JUMP) {
    if (operation == OP_OTHER && instruction->writes & 1U << RDI &&
        instruction->writes & 1U << RCX) // rep stos
      note_set(reading->set_bytes, machine->registers[RDI],
               machine->registers[RCX].number * instruction->target.size);
    struct effect effect = machine_execute(machine, code_binary(code), instruction);
    bool is_constant = effect.right.kind == VALUE_NUMBER || instruction->source.kind == OPERAND_OTHER;
    if (operation == OP_MOVE && is_constant)
      note_set(reading->set_bytes, effect.stored_at, instruction->target.size);
  } else if (operation == OP_JUMP_IF) {
    reading->top_at_branch = machine->registers[RSP];
  } else if (operation == OP_CALL) {
    if (!g_strcmp0(code_destination(code, instruction).symbol, "memset"))
      note_set(reading->set_bytes, machine->registers[RDI], machine->registers[RDX].number);
    machine_forget(machine, (struct extent){0, UINT64_MAX});
    machine_return(machine, unknown_value(0));
  } else {
    machine->registers[RBP] = reading->base; // an early return has popped it
    keep_only_frame(machine, reading->top_at_branch);
  }
  if (g_hash_table_contains(reading->targets, GSIZE_TO_POINTER(instruction->next)))
    keep_only_frame(machine, machine->registers[RSP]);
}

// Reads the function from its top in a straight line, and starts afresh wherever paths meet.
const struct instruction *frame_before_call(struct code *code, GHashTable *readings, uint64_t return_address,
                                            struct machine *machine, GArray *outputs) {
  struct reading *reading = reading_before(code, readings, return_address);
  const struct instruction *instruction = instruction_of(reading, reading->next);
  for (; instruction && instruction->next < return_address;
       instruction = instruction_of(reading, ++reading->next))
    read_instruction(code, reading, instruction);
  *machine = reading->machine;
  if (machine->registers[RSP].kind != VALUE_ON_STACK)
    keep_only_frame(machine, reading->top_at_branch);
  find_outputs(machine, reading->set_bytes, outputs);
  return instruction;
}

static bool names_variable(const struct operand *operand, uint64_t variable, unsigned size) {
  return operand->kind == OPERAND_MEMORY && operand->base == RBP &&
         variable - (FRAME_BASE + operand->number) < size;
}

bool frame_may_read(struct code *code, uint64_t return_address, uint64_t variable, GHashTable *visited) {
  g_autoptr(GPtrArray) list = list_instructions(code, return_address);
  for (guint i = 0; i < list->len; i++) {
    const struct instruction *instruction = list->pdata[i];
    const struct operand *target = &instruction->target, *source = &instruction->source;
    // An address that was taken before the call outlasts it. A value that was loaded does not.
    bool reads =
        instruction->operation == OP_ADDRESS
            ? names_variable(source, variable, 1)
            : instruction->address >= return_address &&
                  (names_variable(source, variable, source->size) ||
                   (instruction->operation != OP_MOVE && names_variable(target, variable, target->size)));
    if (reads && !g_hash_table_contains(visited, GSIZE_TO_POINTER(instruction->address)))
      return true;
  }
  return !list->len;
}

bool frame_may_be_member(struct code *code, uint64_t return_address, uint64_t variable, uint64_t object) {
  g_autoptr(GPtrArray) list = list_instructions(code, return_address);
  bool is_filled_here = false;
  for (guint i = 0; i < list->len; i++) {
    const struct instruction *instruction = list->pdata[i];
    const struct operand *source = &instruction->source;
    if (instruction->operation == OP_ADDRESS && names_variable(source, variable, variable - object))
      return false;
    is_filled_here |= instruction->operation == OP_MOVE && names_variable(&instruction->target, object, 1);
  }
  return is_filled_here;
}
