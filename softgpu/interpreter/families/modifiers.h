// Translates vector arithmetic: the steps that an instruction's modifiers put before and after its own.
#pragma once

#include "../translation.h"

enum vector_trait {
  FLAG_OUT = 1 << 0,    // it writes a bit for each lane to a scalar pair
  FLAG_IN = 1 << 1,     // it reads one, from VCC if no operand names another
  SWAPPED = 1 << 2,     // the handler takes the first two sources the other way round
  INVERTED = 1 << 3,    // and gives the opposite flag
  ACCUMULATES = 1 << 4, // the third source is the destination
  KEEPS_HALF = 1 << 5,  // a result of 16 bits leaves the other half of the register alone, and not zero
};

translator translate_vector;

struct source_modifiers {
  bool high_half, absolute, negated;
};

// Gives a source as its handler wants it.
struct source emit_modified(struct translation *translation, struct source source, enum type type,
                            struct source_modifiers modifiers);

// The step of the opcode, and those that scale, clamp and narrow its result. Gives the first.
struct step *emit_arithmetic(struct translation *translation, const struct opcode *opcode,
                             unsigned destination, const struct source sources[3]);

// Replaces one half of a register with the low half of a value.
void emit_half(struct translation *translation, unsigned destination, struct source value, bool high);
