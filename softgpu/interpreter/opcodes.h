// The table of what is built. Each family adds its rows with OPCODE, and the linker gathers them.
#pragma once

#include "wave.h"

// How an operand's bits are read. Handlers see an F16 as a float: steps around them convert it. They see the
// other floats of 16 bits, and pairs of them, as bits. HALVES is 64 bits as two words.
enum type { NONE, U16, I16, F16, F16_BITS, BF16, U32, I32, F32, TWO_F16, TWO_BF16, U64, I64, F64, HALVES };

ALWAYS_INLINE bool is_16_bits(enum type type) {
  return type != NONE && type < U32;
}

ALWAYS_INLINE unsigned rows_of(enum type type) {
  return type == NONE ? 0 : type >= U64 ? 2 : 1;
}

// What the first two sources of a step are. The commonest instructions have a quicker handler for each but
// the last.
enum form { TWO_ROWS, UNIFORM_AND_ROW, ROW_AND_UNIFORM, ANY_FORM };

struct translation;
struct opcode;

// Emits the steps of the instruction at hand; false if this form of it is not built.
typedef bool translator(struct translation *translation, const struct opcode *opcode);

struct opcode {
  char name[32];              // "v_cmp_*" stands for all that start so and have no row of their own
  uint8_t result, sources[3]; // types
  translator *translate;      // NULL in rows that only name a handler, for other rows' steps
  handler *run;
  handler *const *variants; // for each form; or, where there is no `run`, some other table
  uint32_t traits, parameter;
};

// The build names the section, as families with loops over lanes are compiled for each kind of processor.
#define OPCODE_JOIN(prefix, number) prefix##number
#define OPCODE_ROW(number) OPCODE_JOIN(opcode_, number)
#define OPCODE(...)                                  \
  static const struct opcode OPCODE_ROW(__COUNTER__) \
      __attribute__((used, section(OPCODE_SECTION), aligned(8))) = {__VA_ARGS__}

// Gives a handler a name by which other files emit it.
#define HANDLER(function) OPCODE(#function, .run = (function))

// One thread at a time may call these. They give NULL if there is no such row.
const struct opcode *opcode_named(const char *name);
// The row of an instruction that is akin to another, by a name in two parts: "v_" and "add_f16" for
// v_pk_add_f16, or "v_add_u32" and "_clamp".
const struct opcode *opcode_joined(const char *start, const char *end);
// The row that translates an instruction: its own, or the longest that ends in "*".
const struct opcode *opcode_for(const char *instruction_name);
