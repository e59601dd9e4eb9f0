#include "cli/analysis/flow/arguments.h"

#include <string.h>

// A structure that is passed on the stack while registers are free has more than 16 bytes.
enum { MIN_STRUCTURE_WORDS = 3, MAX_STACK_WORDS = 32 };

// The integer arguments that a constant format asks for, with those up to itself; -1 if that is not known.
static int count_by_format(const struct machine *machine, int format) {
  const struct program *program = machine_frame(machine)->next.program;
  const struct binary *binary = code_binary(program->code);
  uint64_t address = 0;
  const char *text =
      format && program_holds(program, &machine->registers[argument_registers[format - 1]], &address) &&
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
  int known = count_by_format(machine, call->callee.format), count = 0;
  for (;
       count < ARGUMENT_REGISTERS && count != known && machine->registers[argument_registers[count]].bytes[0];
       count++)
    arguments.registers |= REGISTER_BIT(argument_registers[count]);
  arguments.certain = arguments.registers & (known < 0 ? machine->fresh_registers : ALL_REGISTERS);
  uint64_t vectors =
      machine->fresh_registers & (REGISTER_BIT(XMM0 + VECTOR_ARGUMENT_REGISTERS) - REGISTER_BIT(XMM0));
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
