// An instruction, parsed from its assembly text.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum operand_kind {
  OPERAND_ROWS,    // vector or accumulator registers
  OPERAND_SCALARS, // scalar registers
  OPERAND_INTEGER, // a constant of 64 bits
  OPERAND_LITERAL, // 32 bits that follow the instruction, and widen by the operand's type
  OPERAND_REAL,    // one of the hardware's floating-point constants
  OPERAND_WORD,    // "off", "hwreg(...)" and the like
};

struct operand {
  enum operand_kind kind;
  unsigned first, count; // registers; `null` has the count 0
  int64_t integer;
  double real;
  const char *word;
  bool negated, absolute, sign_extended;
};

struct modifier {
  const char *name, *value; // "offset" and "16"; the value of "glc" is empty
  bool taken;
};

enum { MAX_OPERANDS = 6, MAX_MODIFIERS = 10 };

// SHORT_VECTOR is VOP1, VOP2 and VOPC.
enum encoding { OTHER_ENCODING, SHORT_VECTOR, VOP3, VOP3P };

struct instruction {
  char name[48]; // without _e32, _e64, _dpp or _sdwa
  struct operand operands[MAX_OPERANDS];
  struct modifier modifiers[MAX_MODIFIERS];
  unsigned operand_count, modifier_count;

  // The decoder takes these from the bits.
  uint32_t words[3];
  enum encoding encoding;
  unsigned op_sel;   // of VOP3: a bit for each source, and bit 3 for the result
  unsigned flag_out; // of VOP3: the scalar register for a comparison's result or a carry, if it has one
};

// Cuts the text into the strings that the instruction points to.
bool instruction_parse(struct instruction *instruction, char *text);

// Sets an operand to the constant with this number in the hardware's encodings; false if that is none.
bool set_constant(struct operand *operand, unsigned number, uint32_t literal);

// A modifier's value, or NULL. An instruction with a modifier that nobody takes is refused.
const char *take_modifier(struct instruction *instruction, const char *name);
int64_t take_number(struct instruction *instruction, const char *name, int64_t otherwise);
// A list such as [1,0,1], the first entry as bit 0.
unsigned take_bits(struct instruction *instruction, const char *name, unsigned otherwise);

unsigned take_op_sel(struct instruction *instruction);

bool all_modifiers_taken(const struct instruction *instruction);

// What follows the prefix, or NULL if the text does not start with it.
const char *after_prefix(const char *text, const char *prefix);
