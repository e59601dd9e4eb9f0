#include "cli/analysis/binary/instruction.h"

#include "common/hash.h"

#include <capstone.h>
#include <glib.h>
#include <string.h>

static struct {
  csh capstone;
  cs_insn *decoded;
  uint8_t registers[X86_REG_ENDING]; // the enum cpu_register that each is a part of
} decoder;

#define OLD_PARTS(x) X86_REG_R##x##X, X86_REG_E##x##X, X86_REG_##x##X, X86_REG_##x##L, X86_REG_##x##H
#define POINTER_PARTS(x) X86_REG_R##x, X86_REG_E##x, X86_REG_##x, X86_REG_##x##L
#define NEW_PARTS(x) X86_REG_##x, X86_REG_##x##D, X86_REG_##x##W, X86_REG_##x##B

static void start_decoder(void) {
  static const x86_reg parts[XMM0][5] = {
      {OLD_PARTS(A)},      {OLD_PARTS(C)},      {OLD_PARTS(D)},      {OLD_PARTS(B)},   {POINTER_PARTS(SP)},
      {POINTER_PARTS(BP)}, {POINTER_PARTS(SI)}, {POINTER_PARTS(DI)}, {NEW_PARTS(R8)},  {NEW_PARTS(R9)},
      {NEW_PARTS(R10)},    {NEW_PARTS(R11)},    {NEW_PARTS(R12)},    {NEW_PARTS(R13)}, {NEW_PARTS(R14)},
      {NEW_PARTS(R15)},    {X86_REG_EFLAGS}};
  if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder.capstone))
    g_error("this Capstone library cannot decode x86-64");
  cs_option(decoder.capstone, CS_OPT_DETAIL, CS_OPT_ON);
  decoder.decoded = cs_malloc(decoder.capstone);
  memset(decoder.registers, NO_REGISTER, sizeof decoder.registers);
  for (int whole = 0; whole < XMM0; whole++)
    for (size_t i = 0; i < G_N_ELEMENTS(*parts) && parts[whole][i]; i++)
      decoder.registers[parts[whole][i]] = whole;
  // The registers of AVX-512 share the places of the first sixteen, and are only ever part of OP_OTHER.
  for (int i = 0; i < 32; i++)
    decoder.registers[X86_REG_XMM0 + i] = decoder.registers[X86_REG_YMM0 + i] =
        decoder.registers[X86_REG_ZMM0 + i] = XMM0 + i % 16;
}

static uint8_t whole_register(unsigned name) {
  return name < X86_REG_ENDING ? decoder.registers[name] : NO_REGISTER;
}

static uint64_t register_bit(unsigned name) {
  return REGISTER_BIT(whole_register(name)) & ALL_REGISTERS;
}

static struct operand register_operand(uint8_t name, uint8_t size) {
  return (struct operand){.kind = OPERAND_REGISTER, .size = size, .base = name};
}

static struct operand number_operand(int64_t number, uint8_t size) {
  return (struct operand){.kind = OPERAND_NUMBER, .size = size, .number = number};
}

// Bytes such as ah, and vectors of more than 16 bytes, are OPERAND_OTHER.
static struct operand reduce_operand(const cs_x86_op *op) {
  if (op->type == X86_OP_IMM)
    return number_operand(op->imm, op->size);
  if (op->type == X86_OP_REG && register_bit(op->reg) && op->size <= 16 && op->reg != X86_REG_AH &&
      op->reg != X86_REG_BH && op->reg != X86_REG_CH && op->reg != X86_REG_DH)
    return register_operand(whole_register(op->reg), op->size);
  if (op->type != X86_OP_MEM)
    return (struct operand){.size = op->size};
  uint64_t rip = op->mem.base == X86_REG_RIP ? decoder.decoded->address + decoder.decoded->size : 0;
  return (struct operand){.kind = OPERAND_MEMORY,
                          .size = op->size,
                          .base = whole_register(op->mem.base),
                          .index = whole_register(op->mem.index),
                          .scale = op->mem.scale,
                          .is_relative = op->mem.base == X86_REG_RIP,
                          .is_thread_local = op->mem.segment == X86_REG_FS || op->mem.segment == X86_REG_GS,
                          .number = rip + op->mem.disp};
}

static bool take_condition(struct instruction *instruction, const char *mnemonic, const char *stem) {
  static const char *const endings[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                        "s", "ns", "p", "np", "l", "ge", "le", "g"};
  for (size_t i = 0; g_str_has_prefix(mnemonic, stem) && i < G_N_ELEMENTS(endings); i++)
    if (g_str_equal(mnemonic + strlen(stem), endings[i])) {
      instruction->condition = i;
      return true;
    }
  return false;
}

static bool is_one_of(const char *mnemonic, const char *const *names) {
  return g_strv_contains(names, mnemonic);
}

// Compilers copy and clear structures through vector registers.
static enum operation reduce_vector_operation(const char *mnemonic, struct instruction *instruction) {
  struct operand *target = &instruction->target, *source = &instruction->source;
  const cs_x86 *x86 = &decoder.decoded->detail->x86;
  if (is_one_of(mnemonic, (const char *const[]){"pxor", "xorps", "xorpd", NULL}) &&
      source->kind == OPERAND_REGISTER &&
      x86->operands[x86->op_count - 2].reg == x86->operands[x86->op_count - 1].reg) {
    *source = number_operand(0, 8);
    return OP_MOVE;
  }
  if (x86->op_count != 2)
    return OP_OTHER;
  if (is_one_of(mnemonic,
                (const char *const[]){"movups", "movaps", "movupd", "movapd", "movdqu", "movdqa", NULL}))
    return OP_MOVE;
  bool has_memory = target->kind == OPERAND_MEMORY || source->kind == OPERAND_MEMORY;
  if (g_str_equal(mnemonic, "movd") || (has_memory && g_str_equal(mnemonic, "movss")))
    source->size = MIN(target->size, source->size) == 8 ? 8 : 4;
  else if (g_str_equal(mnemonic, "movq") ||
           (has_memory && target->kind != source->kind && g_str_equal(mnemonic, "movsd")))
    source->size = 8;
  else
    return OP_OTHER;
  target->size = target->kind == OPERAND_MEMORY ? source->size : target->size;
  return OP_MOVE;
}

static enum operation reduce_operation(struct instruction *instruction) {
  static const uint8_t plain[X86_INS_ENDING] = {[X86_INS_NOP] = OP_NOTHING,
                                                [X86_INS_ENDBR64] = OP_NOTHING,
                                                [X86_INS_VZEROUPPER] = OP_NOTHING,
                                                [X86_INS_PAUSE] = OP_NOTHING,
                                                [X86_INS_MOV] = OP_MOVE,
                                                [X86_INS_MOVABS] = OP_MOVE,
                                                [X86_INS_MOVZX] = OP_MOVE,
                                                [X86_INS_MOVSX] = OP_MOVE_SIGNED,
                                                [X86_INS_MOVSXD] = OP_MOVE_SIGNED,
                                                [X86_INS_LEA] = OP_ADDRESS,
                                                [X86_INS_PUSH] = OP_PUSH,
                                                [X86_INS_POP] = OP_POP,
                                                [X86_INS_LEAVE] = OP_LEAVE,
                                                [X86_INS_ADD] = OP_ADD,
                                                [X86_INS_ADC] = OP_ADD_CARRY,
                                                [X86_INS_SUB] = OP_SUBTRACT,
                                                [X86_INS_SBB] = OP_SUBTRACT_CARRY,
                                                [X86_INS_NEG] = OP_NEGATE,
                                                [X86_INS_NOT] = OP_NOT,
                                                [X86_INS_AND] = OP_AND,
                                                [X86_INS_OR] = OP_OR,
                                                [X86_INS_XOR] = OP_XOR,
                                                [X86_INS_SHL] = OP_SHIFT_LEFT,
                                                [X86_INS_SAL] = OP_SHIFT_LEFT,
                                                [X86_INS_SHR] = OP_SHIFT_RIGHT,
                                                [X86_INS_SAR] = OP_SHIFT_SIGNED,
                                                [X86_INS_CMP] = OP_COMPARE,
                                                [X86_INS_TEST] = OP_TEST,
                                                [X86_INS_BT] = OP_TEST_BIT,
                                                [X86_INS_JMP] = OP_JUMP,
                                                [X86_INS_CALL] = OP_CALL,
                                                [X86_INS_RET] = OP_RETURN,
                                                [X86_INS_UD2] = OP_TRAP,
                                                [X86_INS_HLT] = OP_TRAP,
                                                [X86_INS_INT3] = OP_TRAP};
  const cs_insn *decoded = decoder.decoded;
  uint8_t size = instruction->target.size;
  switch (decoded->id) {
  case X86_INS_INC: instruction->source = number_operand(1, size); return OP_ADD;
  case X86_INS_DEC: instruction->source = number_operand(1, size); return OP_SUBTRACT;
  case X86_INS_SHLD:
  case X86_INS_SHRD:
    if (instruction->target.kind != OPERAND_REGISTER || instruction->source.kind != OPERAND_NUMBER)
      break;
    instruction->shift =
        (int8_t)((int)(instruction->source.number & 63) * (decoded->id == X86_INS_SHLD ? 1 : -1));
    instruction->source = reduce_operand(&decoded->detail->x86.operands[1]);
    return OP_SHIFT_PAIR;
  case X86_INS_CDQE:
    instruction->target = register_operand(RAX, 8);
    instruction->source = register_operand(RAX, 4);
    return OP_MOVE_SIGNED;
  default: break;
  }
  if (decoded->id < X86_INS_ENDING && plain[decoded->id])
    return plain[decoded->id];
  if (cs_insn_group(decoder.capstone, decoded, CS_GRP_JUMP)) {
    instruction->condition = IF_PARITY; // which is never known, and so stands for the likes of jrcxz
    take_condition(instruction, decoded->mnemonic, "j");
    return OP_JUMP_IF;
  }
  if (take_condition(instruction, decoded->mnemonic, "set"))
    return OP_SET_IF;
  if (take_condition(instruction, decoded->mnemonic, "cmov"))
    return OP_MOVE_IF;
  if (g_str_has_prefix(decoded->mnemonic, "rep movs"))
    return OP_COPY;
  if (g_str_has_prefix(decoded->mnemonic, "rep stos"))
    return OP_FILL;
  return reduce_vector_operation(decoded->mnemonic + (*decoded->mnemonic == 'v'), instruction);
}

static void find_accesses(struct instruction *instruction) {
  cs_regs read, written;
  uint8_t read_count = 0, written_count = 0;
  if (cs_regs_access(decoder.capstone, decoder.decoded, read, &read_count, written, &written_count))
    instruction->reads = ALL_REGISTERS;
  for (int i = 0; i < read_count; i++)
    instruction->reads |= register_bit(read[i]);
  for (int i = 0; i < written_count; i++)
    instruction->writes |= register_bit(written[i]);
  // Capstone's tables lack the access of some operands.
  const cs_x86 *x86 = &decoder.decoded->detail->x86;
  uint64_t name = decoder.decoded->id;
  for (int i = 0; i < x86->op_count; i++) {
    const cs_x86_op *op = &x86->operands[i];
    if (op->type == X86_OP_REG && (op->access != CS_AC_WRITE || op->size < 4))
      instruction->reads |= register_bit(op->reg);
    if (op->type == X86_OP_REG && !i && op->access != CS_AC_READ)
      instruction->writes |= register_bit(op->reg);
    name = hash_word(name, op->type == X86_OP_IMM ? op->imm : 0);
  }
  instruction->name = name >> 32;
}

bool decode(const uint8_t *bytes, size_t size, uint64_t address, struct instruction *instruction) {
  *instruction = (struct instruction){.address = address, .next = address};
  if (!decoder.decoded)
    start_decoder();
  if (!size || !cs_disasm_iter(decoder.capstone, &bytes, &size, &instruction->next, decoder.decoded))
    return false;
  const cs_x86 *x86 = &decoder.decoded->detail->x86;
  bool has_other_operand = false;
  for (int i = 0; i < x86->op_count; i++) {
    struct operand operand = reduce_operand(&x86->operands[i]);
    has_other_operand |= operand.kind == OPERAND_OTHER;
    if (i == 0)
      instruction->target = operand;
    else if (instruction->source.kind != OPERAND_MEMORY)
      instruction->source = operand;
  }
  instruction->operation = has_other_operand ? OP_OTHER : reduce_operation(instruction);
  if (instruction->operation == OP_OTHER)
    find_accesses(instruction);
  return true;
}

bool instruction_transfers_control(const struct instruction *instruction) {
  enum operation operation = instruction->operation;
  return operation == OP_JUMP || operation == OP_JUMP_IF || operation == OP_CALL || operation == OP_RETURN ||
         operation == OP_TRAP;
}

bool instruction_writes_target(const struct instruction *instruction) {
  enum operation operation = instruction->operation;
  return !instruction_transfers_control(instruction) && operation != OP_NOTHING && operation != OP_PUSH &&
         operation != OP_LEAVE && operation != OP_COMPARE && operation != OP_TEST && operation != OP_TEST_BIT;
}
