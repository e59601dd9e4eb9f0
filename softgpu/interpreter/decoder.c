// Releases of LLVM disagree on some fields of vector instructions: one prints what another drops or refuses.
// Those fields are read from the bits here, and comgr is shown values that every release takes.
#include "decoder.h"

#include "numbers.h"

#include <stdio.h>

enum {
  FIRST_VECTOR_SOURCE = 256,
  UPPER_REGISTERS = 128,
  VOPC = 0x3e, // in the top seven bits
  VOP1 = 0x3f,
  VOP3_OP_SEL_SHIFT = 11,
  VOP3_COMPARISONS = 256, // the opcodes below this
};

static enum encoding encoding_of(uint32_t word, bool is_rdna) {
  if (word >> 31 == 0)
    return SHORT_VECTOR;
  if (is_rdna ? word >> 26 == 0x33 : word >> 23 == 0x1a7)
    return VOP3P;
  return word >> 26 == (is_rdna ? 0x35 : 0x34) ? VOP3 : OTHER_ENCODING;
}

static unsigned scalar_result(unsigned number, enum architecture architecture) {
  if (architecture < RDNA2 || number - SCALAR_M0 > 1)
    return number;
  return (number == SCALAR_M0) == (architecture == RDNA2) ? SCALAR_M0 : SCALAR_DISCARDED;
}

// Where a VOP3 instruction has a carry, the bits of op_sel belong to that.
static void hide_vop3_fields(struct instruction *instruction, uint32_t *word,
                             enum architecture architecture) {
  const bool compares = (*word >> 16 & 0x3ff) < VOP3_COMPARISONS;
  instruction->op_sel = *word >> VOP3_OP_SEL_SHIFT & 15;
  instruction->flag_out = scalar_result(*word >> (compares ? 0 : 8) & 0x7f, architecture);
  *word &= ~(15U << VOP3_OP_SEL_SHIFT);
  if (compares)
    *word = (*word & ~0xffU) | SCALAR_EXEC;
}

// On RDNA3, the top bit of a register's number picks the high half if the operand has 16 bits. Gives that bit
// of each vector register, the last operand's as bit 0.
static unsigned hide_upper_registers(uint32_t words[2]) {
  enum { DPP8 = 233, DPP8_FI = 234, DPP16 = 250 };
  const unsigned kind = words[0] >> 25, source = words[0] & 0x1ff;
  const bool has_dpp = source == DPP8 || source == DPP8_FI || source == DPP16;
  const struct {
    bool is_there;
    unsigned word, bit;
  } fields[] = {
      {kind != VOP1, 0, 16}, {has_dpp || source >= FIRST_VECTOR_SOURCE, has_dpp, 7}, {kind != VOPC, 0, 24}};
  unsigned upper = 0, count = 0;
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    if (fields[i].is_there) {
      upper |= (words[fields[i].word] >> fields[i].bit & 1) << count++;
      words[fields[i].word] &= ~(1U << fields[i].bit);
    }
  return upper;
}

static void restore_upper_registers(struct instruction *instruction, unsigned upper) {
  for (unsigned i = instruction->operand_count; upper && i-- > 0;)
    if (instruction->operands[i].kind == OPERAND_ROWS) {
      instruction->operands[i].first += upper & 1 ? UPPER_REGISTERS : 0;
      upper >>= 1;
    }
}

// Some releases know two of RDNA3's instructions on halves only for some targets. These are shown as their
// twins of 32 bits, and then renamed.
static bool show_as_32_bits(uint32_t *word, enum encoding encoding) {
  enum { MOV_B32 = 1, MOV_B16 = 0x1c, SWAP_B32 = 0x65, SWAP_B16 = 0x66, VOP1_IN_VOP3 = 0x180 };
  const bool is_vop1 = encoding == SHORT_VECTOR && *word >> 25 == VOP1;
  const unsigned opcode = is_vop1            ? *word >> 9 & 0xff
                          : encoding == VOP3 ? (*word >> 16 & 0x3ff) - VOP1_IN_VOP3
                                             : 0;
  if (opcode != MOV_B16 && opcode != SWAP_B16)
    return false;
  *word -= (opcode == MOV_B16 ? MOV_B16 - MOV_B32 : SWAP_B16 - SWAP_B32) << (is_vop1 ? 9 : 16);
  return true;
}

// The text of a constant depends on what the release takes the operand's type to be.
static void read_constants(struct instruction *instruction) {
  const bool is_short = instruction->encoding == SHORT_VECTOR;
  const uint32_t sources = instruction->words[!is_short], literal = instruction->words[is_short ? 1 : 2];
  unsigned next = 0;
  for (unsigned i = 0; i < instruction->operand_count; i++) {
    struct operand *operand = &instruction->operands[i];
    if (operand->kind == OPERAND_INTEGER || operand->kind == OPERAND_LITERAL || operand->kind == OPERAND_REAL)
      while (next < (is_short ? 1 : 3) && !set_constant(operand, sources >> 9 * next++ & 0x1ff, literal))
        continue;
  }
}

// The families know each instruction by CDNA's name, if it has one.
static void respell(struct instruction *instruction) {
  static const char spellings[][2][16] = {{"v_dual_", "v_"},
                                          {"_nc_", "_"},
                                          {"add_co_ci", "addc_co"},
                                          {"sub_co_ci", "subb_co"},
                                          {"subrev_co_ci", "subbrev_co"},
                                          {"_not0_", "n1_"},
                                          {"_not1_", "n2_"},
                                          {"s_ctz_", "s_ff1_"},
                                          {"s_clz_i32_u", "s_flbit_i32_b"},
                                          {"s_cls_", "s_flbit_"},
                                          {"v_ctz_i32", "v_ffbl"},
                                          {"v_clz_i32", "v_ffbh"},
                                          {"v_cls_", "v_ffbh_"},
                                          {"dx9_zero", "legacy"},
                                          {"pk_rtz", "pkrtz"},
                                          {"pk_norm", "pknorm"},
                                          {"cvt_nearest", "cvt_rpi"},
                                          {"cvt_floor", "cvt_flr"},
                                          {"dot2acc", "dot2c"},
                                          {"_t_f", "_tru_f"},
                                          {"ds_load", "ds_read"},
                                          {"ds_storexchg", "ds_wrxchg"},
                                          {"ds_store", "ds_write"},
                                          {"_2addr_stride64", "2st64"},
                                          {"_2addr", "2"}};
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    char *found = strstr(instruction->name, spellings[i][0]), rest[sizeof instruction->name];
    if (!found)
      continue;
    snprintf(rest, sizeof rest, "%s", found + strlen(spellings[i][0]));
    snprintf(found, instruction->name + sizeof instruction->name - found, "%s%s", spellings[i][1], rest);
  }
}

static bool parse_parts(struct decoded *decoded, bool is_rdna) {
  char *texts[2] = {decoded->text, strstr(decoded->text, " :: ")};
  if (texts[1]) {
    *texts[1] = '\0';
    texts[1] += strlen(" :: ");
    decoded->parts[1] = decoded->parts[0];
  }
  for (; decoded->count < 2 && texts[decoded->count]; decoded->count++) {
    if (!instruction_parse(&decoded->parts[decoded->count], texts[decoded->count]))
      return false;
    if (is_rdna)
      respell(&decoded->parts[decoded->count]);
  }
  return true;
}

void decode(const struct target *target, const char *bytes, size_t available, struct decoded *decoded) {
  const bool is_rdna = target->architecture >= RDNA2;
  uint32_t shown[5] = {0};
  available = LESSER(available, sizeof shown);
  memcpy(shown, bytes, available);
  struct instruction *instruction = &decoded->parts[0];
  *instruction = (struct instruction){.words = {shown[0], shown[1], shown[2]},
                                      .encoding = encoding_of(shown[0], is_rdna)};
  if (instruction->encoding == VOP3)
    hide_vop3_fields(instruction, shown, target->architecture);
  const bool has_halves = instruction->encoding == SHORT_VECTOR && target->architecture == RDNA3;
  const unsigned upper = has_halves ? hide_upper_registers(shown) : 0;
  const bool is_renamed = target->architecture == RDNA3 && show_as_32_bits(shown, instruction->encoding);

  decoded->count = 0;
  decoded->size = disassemble(target, shown, available, decoded->text);
  if (is_rdna && !instruction->words[0]) { // older releases have no name for it
    strcpy(decoded->text, "v_illegal");
    decoded->size = 4;
  }
  if (!decoded->size || !parse_parts(decoded, is_rdna)) {
    decoded->count = 0;
    return;
  }
  if (is_renamed)
    memcpy(instruction->name + strlen(instruction->name) - 2, "16", 2);
  restore_upper_registers(instruction, upper);
  if (instruction->encoding != OTHER_ENCODING)
    read_constants(instruction);
}
