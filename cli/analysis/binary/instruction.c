#include "cli/analysis/binary/instruction.h"

#include <capstone.h>
#include <glib.h>
#include <string.h>

struct decoder {
  csh capstone;
  cs_insn *decoded;
  uint8_t registers[X86_REG_ENDING]; // the enum cpu_register that each is a part of
};

#define OLD_PARTS(x) X86_REG_R##x##X, X86_REG_E##x##X, X86_REG_##x##X, X86_REG_##x##L, X86_REG_##x##H
#define POINTER_PARTS(x) X86_REG_R##x, X86_REG_E##x, X86_REG_##x, X86_REG_##x##L
#define NEW_PARTS(x) X86_REG_##x, X86_REG_##x##D, X86_REG_##x##W, X86_REG_##x##B

struct decoder *decoder_new(void) {
  static const x86_reg parts[REGISTER_COUNT][5] = {
      {OLD_PARTS(A)},      {OLD_PARTS(C)},      {OLD_PARTS(D)},      {OLD_PARTS(B)},   {POINTER_PARTS(SP)},
      {POINTER_PARTS(BP)}, {POINTER_PARTS(SI)}, {POINTER_PARTS(DI)}, {NEW_PARTS(R8)},  {NEW_PARTS(R9)},
      {NEW_PARTS(R10)},    {NEW_PARTS(R11)},    {NEW_PARTS(R12)},    {NEW_PARTS(R13)}, {NEW_PARTS(R14)},
      {NEW_PARTS(R15)},    {X86_REG_EFLAGS}};
  struct decoder *decoder = g_new0(struct decoder, 1);
  if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder->capstone))
    g_error("this Capstone library cannot decode x86-64");
  cs_option(decoder->capstone, CS_OPT_DETAIL, CS_OPT_ON);
  decoder->decoded = cs_malloc(decoder->capstone);
  memset(decoder->registers, NO_REGISTER, sizeof decoder->registers);
  for (int whole = 0; whole < REGISTER_COUNT; whole++)
    for (size_t i = 0; i < G_N_ELEMENTS(*parts) && parts[whole][i]; i++)
      decoder->registers[parts[whole][i]] = whole;
  return decoder;
}

void decoder_free(struct decoder *decoder) {
  cs_free(decoder->decoded, 1);
  cs_close(&decoder->capstone);
  g_free(decoder);
}

static uint8_t whole_register(const struct decoder *decoder, unsigned name) {
  return name < X86_REG_ENDING ? decoder->registers[name] : NO_REGISTER;
}

static uint32_t register_bit(const struct decoder *decoder, unsigned name) {
  return (1U << whole_register(decoder, name)) & ~(1U << NO_REGISTER);
}

static struct operand register_operand(uint8_t name, uint8_t size) {
  return (struct operand){.kind = OPERAND_REGISTER, .size = size, .base = name};
}

static struct operand number_operand(int64_t number, uint8_t size) {
  return (struct operand){.kind = OPERAND_NUMBER, .size = size, .number = number};
}

// Vector registers, bytes such as ah and thread-local memory are all OPERAND_OTHER.
static struct operand reduce_operand(const struct decoder *decoder, const cs_x86_op *op) {
  if (op->type == X86_OP_IMM)
    return number_operand(op->imm, op->size);
  if (op->type == X86_OP_REG && register_bit(decoder, op->reg) && op->reg != X86_REG_AH &&
      op->reg != X86_REG_BH && op->reg != X86_REG_CH && op->reg != X86_REG_DH)
    return register_operand(whole_register(decoder, op->reg), op->size);
  if (op->type != X86_OP_MEM || op->mem.segment == X86_REG_FS || op->mem.segment == X86_REG_GS)
    return (struct operand){.size = op->size};
  uint64_t rip = op->mem.base == X86_REG_RIP ? decoder->decoded->address + decoder->decoded->size : 0;
  return (struct operand){.kind = OPERAND_MEMORY,
                          .size = op->size,
                          .base = whole_register(decoder, op->mem.base),
                          .index = whole_register(decoder, op->mem.index),
                          .scale = op->mem.scale,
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

static enum operation reduce_operation(const struct decoder *decoder, struct instruction *instruction) {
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
  const cs_insn *decoded = decoder->decoded;
  uint8_t size = instruction->target.size;
  switch (decoded->id) {
  case X86_INS_INC: instruction->source = number_operand(1, size); return OP_ADD;
  case X86_INS_DEC: instruction->source = number_operand(1, size); return OP_SUBTRACT;
  case X86_INS_NOT: instruction->source = number_operand(-1, size); return OP_XOR;
  case X86_INS_CDQE:
    instruction->target = register_operand(RAX, 8);
    instruction->source = register_operand(RAX, 4);
    return OP_MOVE_SIGNED;
  default: break;
  }
  if (decoded->id < X86_INS_ENDING && plain[decoded->id])
    return plain[decoded->id];
  if (cs_insn_group(decoder->capstone, decoded, CS_GRP_JUMP)) {
    instruction->condition = IF_PARITY; // which is never known, and so stands for the likes of jrcxz
    take_condition(instruction, decoded->mnemonic, "j");
    return OP_JUMP_IF;
  }
  if (take_condition(instruction, decoded->mnemonic, "set"))
    return OP_SET_IF;
  if (take_condition(instruction, decoded->mnemonic, "cmov"))
    return OP_MOVE_IF;
  bool moves_vector =
      g_str_has_prefix(decoded->mnemonic, "mov") || g_str_has_prefix(decoded->mnemonic, "vmov");
  return moves_vector && instruction->target.kind == OPERAND_MEMORY ? OP_MOVE : OP_OTHER;
}

static void find_accesses(const struct decoder *decoder, struct instruction *instruction) {
  cs_regs read, written;
  uint8_t read_count = 0, written_count = 0;
  if (cs_regs_access(decoder->capstone, decoder->decoded, read, &read_count, written, &written_count))
    instruction->reads = UINT32_MAX;
  for (int i = 0; i < read_count; i++)
    instruction->reads |= register_bit(decoder, read[i]);
  for (int i = 0; i < written_count; i++)
    instruction->writes |= register_bit(decoder, written[i]);
  // Capstone's tables lack the access of some operands.
  const cs_x86 *x86 = &decoder->decoded->detail->x86;
  for (int i = 0; i < x86->op_count; i++)
    if (x86->operands[i].type == X86_OP_REG && x86->operands[i].access != CS_AC_WRITE)
      instruction->reads |= register_bit(decoder, x86->operands[i].reg);
}

bool decode(struct decoder *decoder, const uint8_t *bytes, size_t size, uint64_t address,
            struct instruction *instruction) {
  *instruction = (struct instruction){.address = address, .next = address};
  if (!size || !cs_disasm_iter(decoder->capstone, &bytes, &size, &instruction->next, decoder->decoded))
    return false;
  const cs_x86 *x86 = &decoder->decoded->detail->x86;
  bool names_odd_byte = false;
  for (int i = 0; i < x86->op_count; i++) {
    struct operand operand = reduce_operand(decoder, &x86->operands[i]);
    names_odd_byte |= operand.kind == OPERAND_OTHER && operand.size == 1;
    if (i == 0)
      instruction->target = operand;
    else if (instruction->source.kind != OPERAND_MEMORY)
      instruction->source = operand;
  }
  instruction->operation = names_odd_byte ? OP_OTHER : reduce_operation(decoder, instruction);
  if (instruction->operation == OP_OTHER)
    find_accesses(decoder, instruction);
  return true;
}
