// Translates vector arithmetic: the steps that an instruction's modifiers put before and after its own.
#pragma once

#include "../translation.h"

enum vector_trait {
  FLAG_OUT = 1 << 0,    // it writes a bit for each lane to a scalar pair
  FLAG_IN = 1 << 1,     // it reads one, from VCC if no operand names another
  SWAPPED = 1 << 2,     // the handler takes the first two sources the other way round
  INVERTED = 1 << 3,    // and gives the opposite flag
  ACCUMULATES = 1 << 4, // the third source is the destination
  KEEPS_HALF =
      1 << 5, // a result of 16 bits leaves the other half of the register alone, and not zero; on RDNA all do
  WRITES_EXEC = 1 << 6, // its flags go to EXEC, and no operand says so
};

translator translate_vector;

struct source_modifiers {
  bool high_half, absolute, negated;
};

// Gives a source as its handler wants it.
struct source emit_modified(struct translation *translation, struct source source, enum type type,
                            struct source_modifiers modifiers);

// An operand that is the first source, and so may be shuffled by DPP. The translator ends with
// emit_dpp_end.
struct source first_source(struct translation *translation, unsigned index, enum type type);

// The step of the opcode, and those that scale, clamp and narrow its result. Gives the first.
struct step *emit_arithmetic(struct translation *translation, const struct opcode *opcode,
                             unsigned destination, const struct source sources[3]);

// Replaces `width` bits of a register, from `shift` on, with the low bits of a value.
void emit_field(struct translation *translation, unsigned destination, struct source value, unsigned shift,
                unsigned width);
