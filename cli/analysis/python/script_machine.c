#include "cli/analysis/python/script_machine.h"

#include "common/hash.h"

#include <string.h>

static const struct script_value *intern_value(const struct script_value *value) {
  static GHashTable *values;
  if (!values)
    values = g_hash_table_new(g_bytes_hash, g_bytes_equal);
  g_autoptr(GBytes) bytes = g_bytes_new(value, sizeof *value);
  GBytes *known = g_hash_table_lookup(values, bytes);
  if (!known)
    g_hash_table_add(values, known = g_steal_pointer(&bytes));
  return g_bytes_get_data(known, NULL);
}

const struct script_value *script_integer(int64_t number, bool is_result) {
  return intern_value(&(struct script_value){SCRIPT_INTEGER, is_result, .number = number});
}

const struct script_value *script_symbol(uint64_t name) {
  return intern_value(&(struct script_value){SCRIPT_SYMBOL, .number = (int64_t)name});
}

static const struct script_value *derived(uint64_t name, const struct script_value *one,
                                          const struct script_value *other) {
  return script_symbol(hash_word(hash_word(hash_word(HASH_SEED, name), (uintptr_t)one), (uintptr_t)other));
}

// NOLINTNEXTLINE(misc-no-recursion): tuples nest no deeper than a walk has steps
bool script_values_differ(const struct script_value *one, const struct script_value *other,
                          bool ignores_copies) {
  if (one == other || (ignores_copies && one->is_result && other->is_result))
    return false;
  bool differ = one->kind != other->kind || one->number != other->number;
  for (int64_t i = 0; !differ && one->kind == SCRIPT_TUPLE && i < one->number; i++)
    differ = script_values_differ(one->items[i], other->items[i], ignores_copies);
  return differ;
}

// What does not fit is mixed into the lowest value, which so differs if any of it does.
void script_push(struct script_machine *machine, const struct script_value *value) {
  if (machine->height == MAX_SCRIPT_STACK) {
    machine->stack[1] = derived(PYTHON_OTHER, machine->stack[0], machine->stack[1]);
    memmove(machine->stack, machine->stack + 1, --machine->height * sizeof(void *));
  }
  machine->stack[machine->height++] = value;
}

const struct script_value *script_pop(struct script_machine *machine) {
  return machine->height ? g_steal_pointer(&machine->stack[--machine->height]) : script_symbol(0);
}

static size_t find_variable(const struct script_machine *machine, int64_t name) {
  size_t index = 0;
  while (index < machine->variable_count && machine->variables[index].name != name)
    index++;
  return index;
}

const struct script_value *script_variable(const struct script_machine *machine, int64_t name) {
  size_t index = find_variable(machine, name);
  return index < machine->variable_count ? machine->variables[index].value
                                         : script_symbol(hash_word(HASH_SEED, name));
}

void script_forget(struct script_machine *machine, int64_t name) {
  size_t index = find_variable(machine, name);
  if (index < machine->variable_count) {
    machine->variables[index] = machine->variables[--machine->variable_count];
    machine->variables[machine->variable_count] = (struct script_variable){0};
  }
}

int script_truth(const struct script_value *value) {
  return value->kind == SCRIPT_SYMBOL ? -1 : value->number != 0;
}

static const struct script_value *compare(enum python_comparison how, const struct script_value *left,
                                          const struct script_value *right) {
  if (how == PYTHON_IN && right->kind == SCRIPT_TUPLE && left->kind == SCRIPT_INTEGER) {
    bool is_known = true;
    for (int64_t i = 0; i < right->number; i++) {
      if (!script_values_differ(left, right->items[i], false))
        return script_integer(1, false);
      is_known &= right->items[i]->kind != SCRIPT_SYMBOL;
    }
    if (is_known)
      return script_integer(0, false);
  }
  if (left->kind == SCRIPT_INTEGER && right->kind == SCRIPT_NONE &&
      (how == PYTHON_EQUAL || how == PYTHON_UNEQUAL))
    return script_integer(how == PYTHON_UNEQUAL, false);
  if (left->kind != right->kind || (left->kind != SCRIPT_INTEGER && left->kind != SCRIPT_NONE) ||
      how > PYTHON_NOT_LESS)
    return derived(how, left, right);
  int64_t a = left->number, b = right->number;
  const bool answers[] = {a<b, a <= b, a == b, a != b, a> b, a >= b};
  return script_integer(answers[how], false);
}

// A binding may return the code in a tuple or an enum, which is taken for the code itself.
static const struct script_value *item_of(const struct script_value *whole,
                                          const struct script_value *index) {
  if (whole->kind == SCRIPT_TUPLE && index->kind == SCRIPT_INTEGER && index->number >= -whole->number &&
      index->number < whole->number)
    return whole->items[(index->number + whole->number) % whole->number];
  return whole->kind == SCRIPT_INTEGER ? whole : derived(PYTHON_ITEM, whole, index);
}

static void rearrange(struct script_machine *machine, int32_t depth, bool swaps) {
  const struct script_value *values[MAX_SCRIPT_ITEMS];
  for (int32_t i = 0; i < depth; i++)
    values[i] = script_pop(machine);
  for (int32_t i = depth; i--;)
    script_push(machine, values[swaps && i == depth - 1 ? 0 : swaps && !i ? depth - 1 : i]);
  if (!swaps)
    script_push(machine, values[depth - 1]);
}

static bool store(struct script_machine *machine, int32_t name) {
  script_forget(machine, name);
  if (machine->variable_count == MAX_SCRIPT_VARIABLES)
    return false;
  machine->variables[machine->variable_count++] = (struct script_variable){name, script_pop(machine)};
  return true;
}

static bool execute_on_several(struct script_machine *machine, enum python_operation operation,
                               int32_t count) {
  struct script_value tuple = {SCRIPT_TUPLE, .number = count};
  if (count < (operation == PYTHON_COPY || operation == PYTHON_SWAP) || count > MAX_SCRIPT_ITEMS)
    return false;
  if (operation == PYTHON_TUPLE) {
    while (count--)
      tuple.items[count] = script_pop(machine);
    script_push(machine, intern_value(&tuple));
  } else if (operation == PYTHON_UNPACK) {
    for (const struct script_value *whole = script_pop(machine); count--;)
      script_push(machine, item_of(whole, script_integer(count, false)));
  } else {
    rearrange(machine, count, operation == PYTHON_SWAP);
  }
  return true;
}

static bool execute(struct script_machine *machine, const struct python_instruction *instruction) {
  const struct script_value *top = NULL;
  int32_t argument = instruction->argument;
  switch (instruction->operation) {
  case PYTHON_POP: script_pop(machine); return true;
  case PYTHON_STORE: return store(machine, argument);
  case PYTHON_COPY:
  case PYTHON_SWAP:
  case PYTHON_TUPLE:
  case PYTHON_UNPACK: return execute_on_several(machine, instruction->operation, argument);
  case PYTHON_INTEGER: top = script_integer(argument, false); break;
  case PYTHON_CONSTANT:
    top = instruction->detail == PYTHON_IS_NONE ? intern_value(&(struct script_value){.kind = SCRIPT_NONE})
                                                : script_symbol(argument);
    break;
  case PYTHON_LOAD: top = script_variable(machine, argument); break;
  case PYTHON_ATTRIBUTE:
    top = script_pop(machine);
    top = top->kind == SCRIPT_INTEGER ? top : derived(argument, top, NULL);
    break;
  case PYTHON_COMPARE:
    top = script_pop(machine);
    top = compare(argument, script_pop(machine), top);
    break;
  case PYTHON_ITEM:
    top = script_pop(machine);
    top = item_of(script_pop(machine), top);
    break;
  case PYTHON_TRUTH:
    top = script_pop(machine);
    top = script_truth(top) < 0 ? (argument ? derived(PYTHON_TRUTH, top, NULL) : top)
                                : script_integer(script_truth(top) != argument, false);
    break;
  default: return false;
  }
  script_push(machine, top);
  return true;
}

bool script_step(struct script_machine *machine, const struct script_code *code) {
  const struct python_instruction *instruction = &code->instructions[machine->index];
  bool jumps = instruction->operation == PYTHON_JUMP;
  if (instruction->operation == PYTHON_JUMP_IF_FALSE || instruction->operation == PYTHON_JUMP_IF_TRUE) {
    if (!machine->height || script_truth(machine->stack[machine->height - 1]) < 0)
      return false;
    jumps = script_truth(script_pop(machine)) == (instruction->operation == PYTHON_JUMP_IF_TRUE);
  } else if (!jumps && !execute(machine, instruction)) {
    return false;
  }
  machine->index = jumps ? script_index_of(code, instruction->argument) : machine->index + 1;
  return true;
}
