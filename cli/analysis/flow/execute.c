#include "cli/analysis/flow/execute.h"

#include "common/hash.h"

enum { MAX_BYTES_COPIED = 4096, ALLOCA_BYTES = 4096 };

static struct program *program_of(const struct machine *machine) {
  return machine_frame(machine)->next.program;
}

static struct value sum_of(const struct value *one, const struct value *other) {
  struct value flags;
  return value_compute(OP_ADD, one, other, 8, &flags);
}

static bool is_number(const struct value *value) {
  return value_is_number(value, 8, &(uint64_t){0});
}

static struct value constant_of(const struct machine *machine, const struct operand *operand) {
  const struct program *program = program_of(machine);
  bool may_be_address = operand->is_relative || !program->base;
  return may_be_address && program_is_counter(program, operand->number)
             ? value_of_instrumentation()
             : value_of_number(operand->number + (operand->is_relative ? program->base : 0));
}

static struct value read_register(struct machine *machine, unsigned name) {
  machine->fresh_registers &= ~REGISTER_BIT(name);
  return machine->registers[name];
}

// `known` gets the sum of the parts that are numbers.
static struct value address_of(struct machine *machine, const struct operand *operand, struct value *known) {
  struct value parts[3], flags, address = *known = constant_of(machine, operand);
  size_t count = 0;
  if (operand->base != NO_REGISTER)
    parts[count++] = read_register(machine, operand->base);
  if (operand->index != NO_REGISTER) {
    struct value index = read_register(machine, operand->index);
    struct value bits = value_of_number(g_bit_nth_lsf(operand->scale, -1));
    parts[count++] = value_compute(OP_SHIFT_LEFT, &index, &bits, 8, &flags);
  }
  if (operand->is_thread_local)
    parts[count++] = value_of_symbol(HASH_SEED, 0);
  for (size_t i = 0; i < count; i++) {
    address = sum_of(&parts[i], &address);
    machine->table.index = is_number(&parts[i]) ? machine->table.index : value_hash(HASH_SEED, &parts[i], 4);
    *known = is_number(&address) ? address : is_number(&parts[i]) ? sum_of(&parts[i], known) : *known;
  }
  if (!is_number(&address) && address.bytes[0] != BYTE_INSTRUMENTATION)
    machine_escape(machine, known);
  return address;
}

static struct value load(struct machine *machine, const struct value *address, unsigned size) {
  struct value value;
  uint64_t in_file = 0;
  if (address->bytes[0] == BYTE_INSTRUMENTATION)
    return *address;
  if (private_address(address)) {
    value = machine_load(machine, private_address(address), MIN(size, VALUE_BYTES));
    for (unsigned at = VALUE_BYTES; at < size; at += VALUE_BYTES) { // too wide to be kept apart
      struct value more = machine_load(machine, private_address(address) + at, VALUE_BYTES);
      value = value_of_symbol(value_hash(value_hash(at, &value, VALUE_BYTES), &more, VALUE_BYTES), 0);
    }
    return value;
  }
  bool is_static = program_holds(program_of(machine), address, &in_file);
  if (is_static && program_constant(program_of(machine), in_file, size, &value))
    return value;
  machine->has_read_elsewhere |= !is_static;
  return value_of_symbol(value_hash(machine->epoch, address, 8), 0);
}

struct value read_operand(struct machine *machine, const struct operand *operand) {
  struct value address, known;
  switch (operand->kind) {
  case OPERAND_REGISTER: return read_register(machine, operand->base);
  case OPERAND_NUMBER: return constant_of(machine, operand);
  case OPERAND_MEMORY:
    address = address_of(machine, operand, &known);
    if (!is_number(&address) && program_holds(program_of(machine), &known, &machine->table.address))
      machine->table.entry_size = operand->size;
    return operand->is_thread_local ? value_of_symbol(value_hash(machine->epoch, &address, 8), 0)
                                    : load(machine, &address, operand->size);
  default: return (struct value){0};
  }
}

static void write_register(struct machine *machine, unsigned name, unsigned size, const struct value *value) {
  struct value *target = &machine->registers[name];
  if (name == RSP && !private_address(value) && private_address(target))
    *target = value_of_number(private_address(target) - ALLOCA_BYTES);
  else if (size >= 4)
    *target = value_extend(*value, MIN(size, VALUE_BYTES), false);
  else // compilers never read the rest of a result that they have partly overwritten
    for (unsigned i = 0; i < 8; i++)
      target->bytes[i] = i < size                           ? value->bytes[i]
                         : byte_is_marked(target->bytes[i]) ? BYTE_UNDEFINED
                                                            : target->bytes[i];
  machine->fresh_registers |= REGISTER_BIT(name);
  machine->frames[machine->depth].clobbered |= REGISTER_BIT(name);
}

static void note_stack_argument(struct machine *machine, uint64_t address, unsigned size) {
  for (uint64_t word = address / 8; word * 8 < address + size; word++)
    if (word - machine_stack_pointer(machine) / 8 < 32)
      machine->fresh_words |= UINT64_C(1) << word % 64;
}

static bool is_variable(const struct machine *machine, const struct operand *operand) {
  return operand->kind == OPERAND_MEMORY && operand->base == RBP &&
         private_address(&machine->registers[RBP]) == machine_frame(machine)->top - 16;
}

static void write_operand(struct machine *machine, const struct operand *operand, const struct value *value,
                          struct effect *effect) {
  if (operand->kind == OPERAND_REGISTER)
    write_register(machine, operand->base, operand->size, value);
  if (operand->kind != OPERAND_MEMORY)
    return;
  struct value known, address = address_of(machine, operand, &known);
  if (private_address(&address)) {
    machine_store(machine, private_address(&address), operand->size, value);
    *(is_variable(machine, operand) ? &machine->new_variables : &machine->new_words) |=
        UINT64_C(1) << private_address(&address) / 8 % 64;
    if (!is_variable(machine, operand))
      note_stack_argument(machine, private_address(&address), operand->size);
  } else if (address.bytes[0] != BYTE_INSTRUMENTATION) {
    *effect = (struct effect){
        .stores = true, .size = MIN(operand->size, VALUE_BYTES), .data = *value, .other = address};
  }
}

static void push(struct machine *machine, const struct operand *operand) {
  // To align the stack, a prologue may push rax, which is no argument.
  bool is_padding = operand->kind == OPERAND_REGISTER && operand->base == RAX &&
                    !(machine_frame(machine)->clobbered & REGISTER_BIT(RAX));
  struct value value = is_padding ? (struct value){0} : read_operand(machine, operand);
  uint64_t top = machine_stack_pointer(machine) - 8;
  machine->registers[RSP] = value_of_number(top);
  machine_store(machine, top, 8, &value);
  if (value.bytes[0])
    note_stack_argument(machine, top, 8);
}

static struct value pop(struct machine *machine) {
  uint64_t top = machine_stack_pointer(machine);
  struct value value = machine_byte(machine, top) ? machine_load(machine, top, 8) : (struct value){0};
  machine_erase(machine, (struct extent){top, top + 8});
  machine->registers[RSP] = value_of_number(top + 8);
  return value;
}

static bool count_bytes(const struct value *to, const struct value *count, unsigned unit, uint64_t *size) {
  return private_address(to) && value_is_number(count, 8, size) && *size <= MAX_BYTES_COPIED / unit &&
         ((*size *= unit), true);
}

bool copy_memory(struct machine *machine, const struct value *to, const struct value *from,
                 const struct value *size, unsigned unit) {
  uint64_t bytes = 0;
  if (!count_bytes(to, size, unit, &bytes))
    return false;
  for (uint64_t at = 0; at < bytes; at += VALUE_BYTES) {
    struct value offset = value_of_number(at), address = sum_of(from, &offset);
    struct value part = load(machine, &address, MIN(bytes - at, VALUE_BYTES));
    machine_store(machine, private_address(to) + at, MIN(bytes - at, VALUE_BYTES), &part);
  }
  note_stack_argument(machine, private_address(to), bytes);
  return true;
}

bool fill_memory(struct machine *machine, const struct value *to, const struct value *with,
                 const struct value *size, unsigned unit) {
  uint64_t bytes = 0;
  struct value pattern;
  for (unsigned i = 0; i < VALUE_BYTES; i++)
    pattern.bytes[i] = with->bytes[i % unit];
  if (!count_bytes(to, size, unit, &bytes))
    return false;
  machine_store(machine, private_address(to), bytes, &pattern);
  return true;
}

static uint64_t mix(struct machine *machine, uint64_t name, const struct value *input, unsigned size,
                    unsigned *marks) {
  machine_escape(machine, input);
  *marks |= value_is_watched(input, size) ? BYTE_IS_WATCHED : 0;
  return value_hash(name, input, size);
}

// All that it writes depends on all that it reads.
static void execute_other(struct machine *machine, const struct instruction *instruction,
                          struct effect *effect) {
  const struct operand *target = &instruction->target, *source = &instruction->source;
  const struct operand *memory = target->kind == OPERAND_MEMORY ? target : source;
  uint64_t name = instruction->name, address_registers = 0;
  unsigned marks = 0;
  struct value input = {0};
  if (memory->kind == OPERAND_MEMORY) {
    input = read_operand(machine, memory);
    name = mix(machine, name, &input, MIN(memory->size, VALUE_BYTES), &marks);
    address_registers = REGISTER_BIT(memory->base) & PRESERVED_REGISTERS;
  }
  bool is_instrumentation = input.bytes[0] == BYTE_INSTRUMENTATION;
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (instruction->reads & ~address_registers & REGISTER_BIT(i)) {
      input = read_register(machine, i);
      name = mix(machine, name, &input, i < XMM0 ? 8 : VALUE_BYTES, &marks);
      is_instrumentation |= i >= XMM0 && input.bytes[0] == BYTE_INSTRUMENTATION;
    }
  struct value output = is_instrumentation ? value_of_instrumentation() : value_of_symbol(name, marks);
  if (memory == target)
    write_operand(machine, target, &output, effect);
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (instruction->writes & REGISTER_BIT(i) && i != RSP) {
      output = is_instrumentation ? output : value_of_symbol(hash_word(name, i), marks);
      write_register(machine, i, i < XMM0 ? 8 : VALUE_BYTES, &output);
    }
}

static void execute_repeated(struct machine *machine, const struct instruction *instruction,
                             struct effect *effect) {
  struct value *registers = machine->registers;
  unsigned unit = MAX(instruction->target.size, 1);
  bool copies = instruction->operation == OP_COPY;
  struct value *source = &registers[copies ? RSI : RAX];
  uint64_t count = 0;
  if (!(copies ? copy_memory : fill_memory)(machine, &registers[RDI], source, &registers[RCX], unit)) {
    struct value data = copies ? load(machine, source, 4 * VALUE_BYTES) : *source;
    machine_escape(machine, source);
    machine_escape(machine, &registers[RDI]);
    machine->has_read_elsewhere = true;
    data = value_of_symbol(value_hash(value_hash(unit, &data, VALUE_BYTES), &registers[RCX], 8), 0);
    *effect = (struct effect){.stores = true, .size = 8, .data = data, .other = registers[RDI]};
  }
  struct value step =
      value_is_number(&registers[RCX], 8, &count) ? value_of_number(count * unit) : registers[RCX];
  registers[RDI] = sum_of(&registers[RDI], &step);
  registers[RSI] = copies ? sum_of(&registers[RSI], &step) : registers[RSI];
  registers[RCX] = value_of_number(0);
}

static void execute_arithmetic(struct machine *machine, const struct instruction *instruction,
                               struct effect *effect) {
  const struct operand *target = &instruction->target, *source = &instruction->source;
  enum operation operation = instruction->operation;
  struct value left = read_operand(machine, target), right = read_operand(machine, source);
  unsigned size = CLAMP(target->size, 1, 8);
  bool is_twice =
      target->kind == OPERAND_REGISTER && source->kind == OPERAND_REGISTER && target->base == source->base;
  if (is_twice && (operation == OP_XOR || operation == OP_SUBTRACT || operation == OP_SUBTRACT_CARRY))
    left = right = value_of_number(0);
  struct value result = value_compute(operation, &left, &right, size, &machine->registers[FLAGS]);
  if (operation == OP_COMPARE || operation == OP_SUBTRACT || operation == OP_XOR || operation == OP_TEST) {
    *effect = (struct effect){.compares = true,
                              .size = size,
                              .data = left,
                              .other = operation == OP_TEST ? value_of_number(0) : right};
    machine->compared.are_equal =
        operation != OP_TEST || is_twice ? value_condition(&machine->registers[FLAGS], IF_EQUAL) : 0;
    machine->compared.left = value_extend(effect->data, size, false);
    machine->compared.right = effect->other;
    if (operation != OP_XOR && source->kind == OPERAND_NUMBER && target->base != RSP)
      machine->table.last_index = source->number;
  }
  if (!instruction_writes_target(instruction))
    return;
  if (!is_number(&result) && result.bytes[0] != BYTE_INSTRUMENTATION && target->base != RSP) {
    machine_escape(machine, &left);
    machine_escape(machine, &right);
  }
  write_operand(machine, target, &result, effect);
}

static struct value condition_of(const struct machine *machine, const struct instruction *instruction) {
  struct value truth = value_of_number(0), one = value_of_number(1), flags;
  truth.bytes[0] = value_condition(&machine->registers[FLAGS], instruction->condition & ~1U);
  return instruction->condition & 1 ? value_compute(OP_XOR, &truth, &one, 1, &flags) : truth;
}

static struct value choose(struct machine *machine, const struct instruction *instruction) {
  struct value condition = condition_of(machine, instruction);
  struct value old = read_operand(machine, &instruction->target),
               new = read_operand(machine, &instruction->source);
  if (is_number(&condition))
    return value_is(&condition, 1, 0) ? old : new;
  machine_escape(machine, &old);
  machine_escape(machine, &new);
  for (int i = 0; i < VALUE_BYTES; i++)
    if (bytes_differ(old.bytes[i], new.bytes[i], false))
      new.bytes[i] = byte_of_symbol(
          value_hash(HASH_SEED, &(struct value){{condition.bytes[0], old.bytes[i], new.bytes[i]}}, 3),
          condition.bytes[0] | old.bytes[i] | new.bytes[i]);
  return new;
}

// Compilers pack two members into one register with it.
static struct value shift_pair(struct machine *machine, const struct instruction *instruction) {
  unsigned size = instruction->target.size, bits = ABS(instruction->shift);
  bool goes_left = instruction->shift > 0;
  struct value kept = read_operand(machine, &instruction->target),
               filling = read_operand(machine, &instruction->source);
  struct value count = value_of_number(bits), rest = value_of_number(8 * size - bits),
               *flags = &machine->registers[FLAGS];
  kept = value_compute(goes_left ? OP_SHIFT_LEFT : OP_SHIFT_RIGHT, &kept, &count, size, flags);
  filling = value_compute(goes_left ? OP_SHIFT_RIGHT : OP_SHIFT_LEFT, &filling, &rest, size, flags);
  return value_compute(OP_OR, &kept, &filling, size, flags);
}

void execute(struct machine *machine, const struct instruction *instruction, struct effect *effect) {
  const struct operand *target = &instruction->target, *source = &instruction->source;
  struct value value, known;
  effect->compares = effect->stores = false;
  switch (instruction->operation) {
  case OP_NOTHING: return;
  case OP_OTHER: execute_other(machine, instruction, effect); return;
  case OP_COPY:
  case OP_FILL: execute_repeated(machine, instruction, effect); return;
  case OP_PUSH: push(machine, target); return;
  case OP_LEAVE:
    write_register(machine, RSP, 8, &machine->registers[RBP]);
    machine->registers[RBP] = pop(machine);
    return;
  case OP_POP: value = pop(machine); break;
  case OP_MOVE:
  case OP_MOVE_SIGNED:
    value = read_operand(machine, source);
    if (source->kind != OPERAND_NUMBER && source->size && source->size < MIN(target->size, VALUE_BYTES))
      value = value_extend(value, source->size, instruction->operation == OP_MOVE_SIGNED);
    // Only unoptimised code puts an argument into a variable, and its callers keep nothing in registers.
    if (source->kind == OPERAND_REGISTER && is_variable(machine, target))
      machine->frames[machine->depth].clobbered |= REGISTER_BIT(source->base);
    break;
  case OP_ADDRESS: value = address_of(machine, source, &known); break;
  case OP_SHIFT_PAIR: value = shift_pair(machine, instruction); break;
  case OP_SET_IF: value = condition_of(machine, instruction); break;
  case OP_MOVE_IF: value = choose(machine, instruction); break;
  default: execute_arithmetic(machine, instruction, effect); return;
  }
  write_operand(machine, target, &value, effect);
}
