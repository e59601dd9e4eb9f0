#include "cli/analysis/flow/arguments.h"

#include <string.h>

// A structure that is passed on the stack while registers are free has more than 16 bytes.
enum { MIN_STRUCTURE_WORDS = 3, MAX_STACK_WORDS = 32 };

// The integer arguments that a constant format asks for, with those up to itself; -1 if that is not known.
static int count_by_format(const struct machine *machine, int format) {
  const struct program *program = machine_frame(machine)->next.program;
  const struct binary *binary = code_binary(program->code);
  uint64_t address = 0;
  const char *text = program_holds(program, &machine->registers[argument_registers[format - 1]], &address) &&
                             binary_is_constant(binary, address)
                         ? binary_text_at(binary, address)
                         : NULL;
  int count = format;
  for (const char *at = text; at && (at = strchr(at, '%')); at++) {
    at += 1 + strspn(at + 1, "0123456789.-+#' hjlqtz");
    if (!*at || !strchr("diouxXcspaAeEfFgG%", *at))
      return -1;
    count += strchr("diouxXcsp", *at) != NULL;
  }
  return text ? count : -1;
}

// Arguments take the registers in their order, so none lies beyond one that is undefined.
struct arguments arguments_of(const struct machine *machine, const struct action *call) {
  struct arguments arguments = {0};
  const struct callee *callee = &call->callee;
  int known = !callee->arguments   ? -1
              : callee->has_format ? count_by_format(machine, callee->arguments)
                                   : callee->arguments,
      count = 0;
  for (;
       count < ARGUMENT_REGISTERS && count != known && machine->registers[argument_registers[count]].bytes[0];
       count++)
    arguments.registers |= REGISTER_BIT(argument_registers[count]);
  arguments.certain = arguments.registers & (known < 0 ? machine->fresh_registers : ALL_REGISTERS);
  uint64_t vectors =
      machine->fresh_registers & (REGISTER_BIT(XMM0 + VECTOR_ARGUMENT_REGISTERS) - REGISTER_BIT(XMM0));
  vectors = callee->arguments && !callee->has_format ? 0 : vectors;
  arguments.registers |= vectors;
  arguments.certain |= vectors;

  uint64_t first = machine_stack_pointer(machine) / 8 + call->is_tail_call, words = 0;
  while (words < MAX_STACK_WORDS && machine->fresh_words >> (first + words) % 64 & 1)
    words++;
  if (known >= 0)
    words = MAX(known - ARGUMENT_REGISTERS, 0);
  else if (count < ARGUMENT_REGISTERS && words < MIN_STRUCTURE_WORDS)
    words = 0;
  arguments.stack = (struct extent){8 * first, 8 * (first + words)};
  arguments.is_stack_certain = known >= 0;
  return arguments;
}

// What the standard library is given is a text or a string, which has no gap that was never written.
static struct object object_for(const struct machine *machine, const struct action *call, uint64_t address) {
  struct object object = machine_object_at(machine, address);
  if (call->callee.kind == CALLEE_STANDARD && !object.is_exact) {
    while (address < object.extent.end && machine_byte(machine, address))
      address++;
    object.extent.end = address;
  }
  return object;
}

static void add_object(GArray *objects, const struct machine *machine, const struct action *call,
                       const struct value *pointer, bool is_argument) {
  uint64_t address = private_address(pointer);
  for (guint i = 0; address && i < objects->len; i++)
    if (g_array_index(objects, struct object, i).extent.start == address) {
      g_array_index(objects, struct object, i).is_argument |= is_argument;
      return;
    }
  if (!address)
    return;
  struct object object = object_for(machine, call, address);
  object.is_argument = is_argument;
  g_array_append_val(objects, object);
}

static void add_pointed_to(GArray *objects, const struct machine *machine, const struct action *call,
                           struct object holder) {
  for (guint i = 0; i < machine->memory->len; i++) {
    uint64_t line = g_array_index(machine->memory, struct memory_line, i).address;
    for (uint64_t at = line; at < line + VALUE_BYTES; at += 8)
      if (extent_holds(holder.extent, at)) {
        struct value word = machine_load(machine, at, 8);
        add_object(objects, machine, call, &word,
                   holder.is_argument && holder.is_exact && !holder.may_be_reused);
      }
  }
}

GArray *objects_given(const struct machine *machine, const struct action *call) {
  GArray *objects = g_array_new(false, false, sizeof(struct object));
  struct arguments arguments = arguments_of(machine, call);
  for (int i = 0; i < FLAGS; i++)
    if (arguments.registers & REGISTER_BIT(i))
      add_object(objects, machine, call, &machine->registers[i],
                 (i == RDI && call->callee.kind != CALLEE_RUNTIME) || arguments.certain & REGISTER_BIT(i));
  add_pointed_to(objects, machine, call,
                 (struct object){arguments.stack, true, .is_argument = arguments.is_stack_certain});
  for (guint i = 0; callee_shares_memory(&call->callee) && i < machine->escaped->len; i++)
    g_array_append_vals(objects,
                        &(struct object){.extent = g_array_index(machine->escaped, struct extent, i)}, 1);
  for (guint i = 0; callee_may_read_objects(&call->callee) && i < objects->len; i++)
    add_pointed_to(objects, machine, call, g_array_index(objects, struct object, i));
  return objects;
}
