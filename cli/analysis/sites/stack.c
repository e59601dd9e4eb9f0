#include "cli/analysis/sites/stack.h"

#include "cli/analysis/sites/wrappers.h"

#include <string.h>

static bool loads_from_frame(const struct instruction *instruction, enum cpu_register name, uint64_t offset) {
  return instruction->operation == OP_MOVE && instruction->target.kind == OPERAND_REGISTER &&
         instruction->target.base == name && instruction->source.kind == OPERAND_MEMORY &&
         instruction->source.base == RBP && instruction->source.number == offset;
}

// libffi may be linked into anything, without symbols. Its call is written in assembly, and every release
// then takes the kind of result and its address from below the saved rbp, where no compiler would look.
static bool is_call_by_libffi(struct code_address call) {
  enum { MAX_STEPS = 5 };
  bool loads_kind = false, loads_address = false;
  const struct instruction *instruction = code_at(call.program->code, call.address);
  for (int i = 0; instruction && i < MAX_STEPS;
       i++, instruction = code_at(call.program->code, instruction->next)) {
    loads_kind |= loads_from_frame(instruction, RCX, 0);
    loads_address |= loads_from_frame(instruction, RDI, 8);
  }
  return loads_kind && loads_address;
}

static void find_chain(struct stack *stack) {
  struct code_address *frames = g_new(struct code_address, stack->depth);
  enum callee_kind origin = callee_named(stack->call, 0).kind;
  stack->chain = (struct call_chain){frames, 0, origin == CALLEE_UNKNOWN ? CALLEE_RUNTIME : origin};
  for (size_t i = 0; i < stack->depth && address_program(stack->addresses[i]); i++) {
    frames[i] = (struct code_address){address_program(stack->addresses[i]), stack->addresses[i].offset};
    if ((stack->ends_in_libffi = is_call_by_libffi(frames[i])))
      break;
    stack->chain.depth++;
  }
}

static struct frame frame_at(const struct source_position *position, struct address address) {
  const struct program *program = address_program(address);
  return frame_of_code(position, address.module ? address.module->path : NULL,
                       program ? code_binary(program->code) : NULL, address.offset);
}

struct stack *stack_new(const char *call, const struct address *addresses, size_t depth) {
  struct stack *stack = g_new(struct stack, 1);
  *stack = (struct stack){.call = call, .depth = depth, .addresses = g_new(struct address, depth)};
  memcpy(stack->addresses, addresses, depth * sizeof *addresses);
  find_chain(stack);
  for (size_t i = 0, count = 0; i < depth; i++) {
    const struct source_position *positions = address_positions(addresses[i], &count);
    stack->frames = g_renew(struct frame, stack->frames, stack->frame_count + count);
    stack->origins = g_renew(size_t, stack->origins, stack->frame_count + count);
    for (size_t level = 0; level < count; level++, stack->frame_count++) {
      stack->frames[stack->frame_count] = frame_at(&positions[level], addresses[i]);
      stack->origins[stack->frame_count] = i;
      if (stack->ends_in_libffi && i == stack->chain.depth)
        stack->frames[stack->frame_count].owner = FRAME_OF_BINDING;
    }
  }
  stack->wrapper_count = count_wrappers(stack->frames, stack->frame_count, call);
  return stack;
}

struct frame stack_frame_at(const struct stack *stack, struct code_address instruction) {
  const struct address *address = stack->addresses;
  while (address_program(*address) != instruction.program)
    address++;
  struct address after = {address->module, instruction.address + 1};
  size_t count = 0;
  const struct source_position *positions = address_positions(after, &count);
  struct frame frame = frame_at(positions, (struct address){after.module, instruction.address});
  for (size_t i = 1; i < count && frame.owner != FRAME_OF_USER; i++)
    frame = frame_at(&positions[i], (struct address){after.module, instruction.address});
  return frame;
}
