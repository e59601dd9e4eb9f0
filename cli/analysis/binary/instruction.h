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
  XMM0,
  REGISTER_COUNT = XMM0 + 16,
  NO_REGISTER = REGISTER_COUNT,
};

// A set of registers has a bit for each. These are as the System V ABI has them.
#define REGISTER_BIT(name) (UINT64_C(1) << (name))
#define ALL_REGISTERS (REGISTER_BIT(REGISTER_COUNT) - 1)
#define PRESERVED_REGISTERS UINT64_C(0xf038) // rbx, rsp, rbp and r12 to r15
#define RESULT_REGISTERS (REGISTER_BIT(RAX) | REGISTER_BIT(RDX) | REGISTER_BIT(XMM0) | REGISTER_BIT(XMM0 + 1))
enum { ARGUMENT_REGISTERS = 6, VECTOR_ARGUMENT_REGISTERS = 8 };
static const enum cpu_register argument_registers[ARGUMENT_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9};

enum operation {
  OP_OTHER, // only `name`, `reads`, `writes` and a memory operand say what it does
  OP_NOTHING,
  OP_MOVE,
  OP_MOVE_SIGNED,
  OP_MOVE_IF,
  OP_SET_IF,
  OP_ADDRESS,
  OP_PUSH,
  OP_POP,
  OP_LEAVE,
  OP_COPY,       // rep movs
  OP_FILL,       // rep stos
  OP_SHIFT_PAIR, // the target goes `shift` bits to the left, or to the right if negative, and the source
                 // fills up
  OP_NOT,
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
  OP_JUMP,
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
  bool is_relative;     // to rip, so that it moves with the binary
  bool is_thread_local; // relative to fs or gs
};

struct instruction {
  uint64_t address, next;
  uint8_t operation, condition;
  int8_t shift;
  uint32_t name;                 // of OP_OTHER: equal where the mnemonic and the immediates are
  uint64_t reads, writes;        // of OP_OTHER: sets of registers
  struct operand target, source; // the only operand of a jump, call or push is its target
};

// False if the bytes are no instruction.
bool decode(const uint8_t *bytes, size_t size, uint64_t address, struct instruction *instruction);

// Whether it may go elsewhere than to the next instruction.
bool instruction_transfers_control(const struct instruction *instruction);
bool instruction_writes_target(const struct instruction *instruction);

// Whether it is memory at an address that the instruction alone gives, as `number`.
static inline bool operand_is_fixed_memory(const struct operand *operand) {
  return operand->kind == OPERAND_MEMORY && operand->base == NO_REGISTER && operand->index == NO_REGISTER &&
         !operand->is_thread_local;
}
