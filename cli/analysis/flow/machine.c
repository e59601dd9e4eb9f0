#include "cli/analysis/flow/machine.h"

#include <string.h>

// How far an index that is not known may reach into an array on the stack.
enum { MAX_ARRAY_BYTES = 256 };

static bool overlaps(const struct cell *cell, uint64_t address, uint64_t size) {
  return cell->address - address < size || address - cell->address < cell->size;
}

static void remove_cell(struct machine *machine, unsigned index) {
  struct cell *cell = &machine->cells[index];
  memmove(cell, cell + 1, (--machine->cell_count - index) * sizeof *cell);
}

static int find_cell(const struct machine *machine, uint64_t address) {
  for (unsigned i = 0; i < machine->cell_count; i++)
    if (machine->cells[i].address == address)
      return (int)i;
  return -1;
}

static bool add_cell(struct machine *machine, struct cell cell) {
  if (cell.value.kind == VALUE_UNKNOWN && !cell.value.marks)
    return true;
  for (unsigned i = 0; machine->cell_count == MAX_CELLS && i < MAX_CELLS; i++)
    if (!(machine->cells[i].value.marks & FROM_RESULT))
      remove_cell(machine, i);
  if (machine->cell_count == MAX_CELLS)
    return false;
  machine->cells[machine->cell_count++] = cell;
  return true;
}

bool machine_store(struct machine *machine, uint64_t address, uint64_t size, struct value value) {
  for (unsigned i = machine->cell_count; i--;)
    if (machine->cells[i].address - address < size)
      remove_cell(machine, i);
    else if (overlaps(&machine->cells[i], address, size))
      machine->cells[i].value = unknown_value(machine->cells[i].value.marks);
  return add_cell(machine, (struct cell){address, size, value});
}

unsigned machine_marks_behind(const struct machine *machine, struct value value, uint64_t reach) {
  unsigned marks = value.marks;
  if (value.kind == VALUE_ON_STACK_FROM)
    reach += MAX_ARRAY_BYTES;
  for (unsigned i = 0; value_is_on_stack(value) && i < machine->cell_count; i++)
    if (overlaps(&machine->cells[i], value.number, reach) &&
        !(machine->cells[i].value.marks & MAY_BE_PADDING))
      marks |= machine->cells[i].value.marks;
  return marks;
}

unsigned machine_marks(const struct machine *machine, bool with_cells) {
  unsigned marks = 0;
  for (int i = 0; i < REGISTER_COUNT; i++)
    marks |= machine->registers[i].marks;
  for (unsigned i = 0; with_cells && i < machine->cell_count; i++)
    marks |= machine->cells[i].value.marks;
  return marks;
}

void machine_forget(struct machine *machine, struct extent range) {
  for (unsigned i = machine->cell_count; i--;) {
    const struct cell *cell = &machine->cells[i];
    if (cell->value.kind == VALUE_NUMBER && !cell->value.marks && extent_holds(range, cell->address))
      remove_cell(machine, i);
  }
}

void machine_unmark(struct machine *machine, unsigned marks) {
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (machine->registers[i].marks & marks)
      machine->registers[i] = unknown_value(0);
  for (unsigned i = machine->cell_count; i--;)
    if (machine->cells[i].value.marks & marks)
      remove_cell(machine, i);
}

void machine_return(struct machine *machine, struct value result) {
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (i != RSP && !(CALLEE_SAVED_REGISTERS & 1U << i))
      machine->registers[i] = unknown_value(0);
  machine->registers[RAX] = result;
  machine->written = 0;
  machine_unmark(machine, MAY_BE_PADDING);
}

static bool join_into(struct value *value, struct value other) {
  struct value old = *value;
  *value = value_join(old, other);
  return value->kind != old.kind || value->size != old.size || value->marks != old.marks;
}

bool machine_join(struct machine *machine, const struct machine *other) {
  bool changed = other->written & ~machine->written;
  machine->written |= other->written;
  for (int i = 0; i < REGISTER_COUNT; i++)
    changed |= join_into(&machine->registers[i], other->registers[i]);
  for (unsigned i = machine->cell_count; i--;) {
    struct value *value = &machine->cells[i].value;
    int twin = find_cell(other, machine->cells[i].address);
    changed |= join_into(value, twin < 0 ? unknown_value(0) : other->cells[twin].value);
    if (value->kind == VALUE_UNKNOWN && !value->marks)
      remove_cell(machine, i);
  }
  for (const struct cell *cell = other->cells; cell < other->cells + other->cell_count; cell++)
    if (cell->value.marks && find_cell(machine, cell->address) < 0)
      changed |=
          add_cell(machine, (struct cell){cell->address, cell->size, unknown_value(cell->value.marks)});
  return changed;
}

static struct value address_of(const struct machine *machine, const struct operand *operand, unsigned size) {
  struct value address = number_value(operand->number, size, 0), flags = {0};
  if (operand->index != NO_REGISTER) {
    struct value scaled = value_cut(machine->registers[operand->index], size);
    if (operand->scale > 1)
      scaled = value_compute(OP_SHIFT_LEFT, scaled, number_value(g_bit_nth_lsf(operand->scale, -1), size, 0),
                             size, &flags);
    address = value_compute(OP_ADD, scaled, address, size, &flags);
  }
  if (operand->base == NO_REGISTER)
    return address;
  struct value base = value_cut(machine->registers[operand->base], size);
  if (value_is_on_stack(base) && address.kind == VALUE_UNKNOWN)
    base.number += operand->number;
  return value_compute(OP_ADD, base, address, size, &flags);
}

static struct value load(const struct machine *machine, const struct binary *binary, struct value address,
                         unsigned size) {
  uint64_t constant = 0;
  if (address.kind == VALUE_NUMBER && size <= sizeof constant && binary_is_constant(binary, address.number) &&
      binary_read(binary, address.number, &constant, size))
    return number_value(constant, size, address.marks);
  int index = address.kind == VALUE_ON_STACK ? find_cell(machine, address.number) : -1;
  if (index < 0 || machine->cells[index].size < size)
    return unknown_value(machine_marks_behind(machine, address, size));
  struct value value = value_cut(machine->cells[index].value, size);
  value.marks |= address.marks;
  return value;
}

struct value machine_read(const struct machine *machine, const struct binary *binary,
                          const struct operand *operand) {
  switch (operand->kind) {
  case OPERAND_REGISTER: return value_cut(machine->registers[operand->base], operand->size);
  case OPERAND_NUMBER: return number_value(operand->number, 8, 0);
  case OPERAND_MEMORY: return load(machine, binary, address_of(machine, operand, 8), operand->size);
  default: return unknown_value(0);
  }
}

static void escape(const struct machine *machine, struct value value, struct effect *effect) {
  effect->escaped = value;
  effect->escaped.marks = machine_marks_behind(machine, value, 1);
}

static void store(struct machine *machine, struct value address, unsigned size, struct value value,
                  struct effect *effect) {
  effect->stored_at = address;
  if (address.kind == VALUE_ON_STACK && address.number == machine->registers[RSP].number)
    machine->written |= 1U << RSP;
  if (address.kind == VALUE_ON_STACK_FROM)
    machine_forget(machine, (struct extent){address.number, address.number + MAX_ARRAY_BYTES});
  value.marks |= address.marks & FROM_RESULT;
  if (address.kind != VALUE_ON_STACK || !machine_store(machine, address.number, size, value))
    escape(machine, value, effect);
}

// Compilers never keep part of a result, so a write to al ends what eax held, unless that was a constant.
static void write_register(struct machine *machine, unsigned name, unsigned size, struct value value) {
  struct value old = machine->registers[name];
  if (size == 4)
    value = value_extend(value, 8, false);
  else if (size < 4 && value.kind == VALUE_NUMBER && old.kind == VALUE_NUMBER && !old.marks &&
           old.size > size)
    value = number_value(old.number >> 8 * size << 8 * size | value.number, old.size, value.marks);
  machine->registers[name] = value;
  machine->written |= 1U << name;
}

static void write_operand(struct machine *machine, const struct operand *operand, struct value value,
                          struct effect *effect) {
  value = value_cut(value, operand->size);
  if (operand->kind == OPERAND_REGISTER)
    write_register(machine, operand->base, operand->size, value);
  else if (operand->kind == OPERAND_MEMORY)
    store(machine, address_of(machine, operand, 8), operand->size, value, effect);
  else
    escape(machine, value, effect);
}

static struct value pop(struct machine *machine, const struct binary *binary) {
  struct value *top = &machine->registers[RSP];
  struct value value = load(machine, binary, *top, 8);
  if (top->kind == VALUE_ON_STACK) {
    machine_store(machine, top->number, 8, unknown_value(0));
    top->number += 8;
  }
  return value;
}

static void execute_other(struct machine *machine, const struct instruction *instruction,
                          struct effect *effect) {
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (instruction->reads & 1U << i)
      effect->marks |= machine->registers[i].marks;
  if (instruction->target.kind == OPERAND_MEMORY)
    write_operand(machine, &instruction->target, unknown_value(0), effect);
  for (int i = 0; i < REGISTER_COUNT; i++)
    if (instruction->writes & 1U << i)
      write_register(machine, i, 8, unknown_value(0));
  effect->escaped = unknown_value(effect->marks);
}

static void execute_arithmetic(struct machine *machine, const struct instruction *instruction,
                               struct effect *effect) {
  const struct operand *target = &instruction->target, *source = &instruction->source;
  enum operation operation = instruction->operation;
  bool cancels = operation == OP_XOR || operation == OP_SUBTRACT || operation == OP_SUBTRACT_CARRY;
  if (cancels && target->kind == OPERAND_REGISTER && source->kind == OPERAND_REGISTER &&
      target->base == source->base)
    effect->left = effect->right = number_value(0, target->size, 0);
  effect->right = value_cut(value_extend(effect->right, 8, false), target->size);
  struct value *flags = &machine->registers[FLAGS];
  struct value result = value_compute(operation, effect->left, effect->right, target->size, flags);
  effect->marks = flags->marks;
  if (operation < OP_COMPARE)
    write_operand(machine, target, result, effect);
}

// Compilers copy and negate a bool with the whole of a register, though only its lowest byte holds it.
static bool execute_on_bool(struct machine *machine, const struct instruction *instruction,
                            struct effect *effect) {
  const struct operand *target = &instruction->target, *source = &instruction->source;
  bool copies = instruction->operation == OP_MOVE && source->kind == OPERAND_REGISTER && source->size > 1;
  bool negates = instruction->operation == OP_XOR && source->kind == OPERAND_NUMBER;
  if (target->kind != OPERAND_REGISTER || target->size == 1 || !(copies || negates))
    return false;
  struct value value = machine->registers[copies ? source->base : target->base];
  if (value.size != 1)
    return false;
  if (negates)
    value = value_compute(OP_XOR, value, number_value(source->number, 1, 0), 1, &machine->registers[FLAGS]);
  write_register(machine, target->base, 8, value);
  effect->marks = value.marks;
  return true;
}

struct effect machine_execute(struct machine *machine, const struct binary *binary,
                              const struct instruction *instruction) {
  const struct operand *target = &instruction->target, *source = &instruction->source;
  enum operation operation = instruction->operation;
  struct effect effect = {.left = machine_read(machine, binary, target),
                          .right = machine_read(machine, binary, source)};
  struct value condition = value_of_condition(machine->registers[FLAGS], instruction->condition);
  struct value value = effect.right;
  if (execute_on_bool(machine, instruction, &effect))
    return effect;
  switch (operation) {
  case OP_NOTHING: return (struct effect){0};
  case OP_OTHER:
    effect.marks = effect.right.marks | (target->kind == OPERAND_MEMORY ? effect.left.marks : 0);
    execute_other(machine, instruction, &effect);
    return effect;
  case OP_PUSH:
    machine->registers[RSP].number -= 8;
    store(machine, machine->registers[RSP], 8, effect.left, &effect);
    return effect;
  case OP_LEAVE:
    machine->registers[RSP] = machine->registers[RBP];
    machine->registers[RBP] = pop(machine, binary);
    return effect;
  case OP_POP: write_operand(machine, target, pop(machine, binary), &effect); return effect;
  case OP_MOVE:
  case OP_MOVE_SIGNED:
    value = value_extend(value, 8, operation == OP_MOVE_SIGNED);
    value.marks &= ~MAY_BE_PADDING;
    break;
  case OP_ADDRESS:
    value = source->kind == OPERAND_MEMORY ? address_of(machine, source, target->size) : value;
    break;
  case OP_SET_IF: value = condition; break;
  case OP_MOVE_IF:
    value = condition.kind != VALUE_NUMBER ? value_join(effect.left, value)
            : condition.number             ? value
                                           : effect.left;
    value.marks |= condition.marks & ~(value.marks & FROM_RESULT ? COMPUTED : 0);
    break;
  default: execute_arithmetic(machine, instruction, &effect); return effect;
  }
  effect.marks = value.marks;
  write_operand(machine, target, value, &effect);
  return effect;
}
