// Runs recorded bytecode on what is known of its values, up to the next operation that other code can notice.
#pragma once

#include "cli/analysis/python/script.h"

enum script_value_kind { SCRIPT_SYMBOL, SCRIPT_INTEGER, SCRIPT_NONE, SCRIPT_TUPLE };
enum { MAX_SCRIPT_ITEMS = 16, MAX_SCRIPT_STACK = 32, MAX_SCRIPT_VARIABLES = 16 };

// Interned, so equal values have equal addresses.
struct script_value {
  uint32_t kind;
  uint32_t is_result; // a plain copy of it
  int64_t number;     // an integer, the name of a symbol, or the length of a tuple
  const struct script_value *items[MAX_SCRIPT_ITEMS];
};

const struct script_value *script_integer(int64_t number, bool is_result);
const struct script_value *script_symbol(uint64_t name);
// With `ignores_copies`, any two copies of a result count as equal.
bool script_values_differ(const struct script_value *one, const struct script_value *other,
                          bool ignores_copies);

// It has no padding, and what is not in use is zero, so equal machines have equal bytes.
struct script_machine {
  size_t frame, index; // of the next instruction
  size_t height;       // of the known part of the stack; what lies below has nothing to do with the result
  const struct script_value *stack[MAX_SCRIPT_STACK];
  size_t variable_count;
  struct script_variable {
    int64_t name;
    const struct script_value *value;
  } variables[MAX_SCRIPT_VARIABLES];
  const struct script_value *stored_error;
};

void script_push(struct script_machine *machine, const struct script_value *value);
const struct script_value *script_pop(struct script_machine *machine);
const struct script_value *script_variable(const struct script_machine *machine, int64_t name);
void script_forget(struct script_machine *machine, int64_t name);

// 1 or 0; -1 if it is not known.
int script_truth(const struct script_value *value);

// Executes the next instruction, unless it is a call, a return, a branch that is not known, or the like.
bool script_step(struct script_machine *machine, const struct script_code *code);
