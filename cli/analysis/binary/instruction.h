// x86-64 instructions, reduced to the few operations that move, test and branch on integers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each stands for all its parts, as RAX does for eax and al.
enum cpu_register {
  RAX,
  RCX,
  RDX,
  RBX,
  RSP,
  RBP,
  RSI,
  RDI,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  FLAGS,
  REGISTER_COUNT,
  NO_REGISTER = REGISTER_COUNT,
};

// As the System V ABI has them.
static const enum cpu_register argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};
enum { CALLEE_SAVED_REGISTERS = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15 };

enum operation {
  OP_OTHER, // only `reads`, `writes` and a memory operand say what it does
  OP_NOTHING,
  OP_MOVE,
  OP_MOVE_SIGNED,
  OP_MOVE_IF,
  OP_SET_IF,
  OP_ADDRESS,
  OP_PUSH,
  OP_POP,
  OP_LEAVE,
  OP_ADD,
  OP_ADD_CARRY,
  OP_SUBTRACT,
  OP_SUBTRACT_CARRY,
  OP_NEGATE,
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_SHIFT_LEFT,
  OP_SHIFT_RIGHT,
  OP_SHIFT_SIGNED,
  OP_COMPARE,
  OP_TEST,
  OP_TEST_BIT,
  OP_JUMP, // from here on, they do not simply go on to the next instruction
  OP_JUMP_IF,
  OP_CALL,
  OP_RETURN,
  OP_TRAP,
};

// As the processor numbers them: the condition after each is its opposite.
enum condition {
  IF_OVERFLOW = 0,
  IF_BELOW = 2,
  IF_EQUAL = 4,
  IF_NOT_ABOVE = 6,
  IF_SIGN = 8,
  IF_PARITY = 10,
  IF_LESS = 12,
  IF_NOT_GREATER = 14,
};

enum operand_kind { OPERAND_OTHER, OPERAND_REGISTER, OPERAND_NUMBER, OPERAND_MEMORY };

// Memory lies at base + index * scale + number. An address relative to rip is given as a number alone.
struct operand {
  uint64_t number;
  uint8_t kind, size;
  uint8_t base; // also the register of OPERAND_REGISTER
  uint8_t index, scale;
};

struct instruction {
  uint64_t address, next;
  uint8_t operation, condition;
  uint32_t reads, writes;        // of OP_OTHER: a bit for each enum cpu_register
  struct operand target, source; // the only operand of a jump, call or push is its target
};

struct decoder *decoder_new(void);
void decoder_free(struct decoder *decoder);
// False if the bytes are no instruction.
bool decode(struct decoder *decoder, const uint8_t *bytes, size_t size, uint64_t address,
            struct instruction *instruction);

// Whether it is memory at an address that the instruction alone gives, as `number`.
static inline bool operand_is_fixed_memory(const struct operand *operand) {
  return operand->kind == OPERAND_MEMORY && operand->base == NO_REGISTER && operand->index == NO_REGISTER;
}
