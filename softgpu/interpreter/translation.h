// What the families use to turn the instruction at hand into steps.
#pragma once

#include "instruction.h"
#include "opcodes.h"

enum { MAX_STEPS_OF_INSTRUCTION = 40, MAX_STEPS = 512 };

// Memory that lives as long as the decoded code.
struct allocation {
  struct allocation *next;
  _Alignas(64) char bytes[];
};

// A trace in the making: instructions that follow each other in memory, up to one that never falls through.
struct translation {
  struct instruction instruction;
  uint64_t image;
  uint32_t offset, next_offset;
  uint16_t ordinal, next_temporary;
  bool refused;      // an operand or step of this instruction is not built
  bool ended;        // nothing follows this instruction
  bool load_pending; // no s_waitcnt has yet followed the last load from global memory
  unsigned indexed;  // the operands that s_set_gpr_idx_on has made relative to M0: three sources, the result
  struct allocation **allocations;
  unsigned step_count;
  struct step steps[MAX_STEPS + MAX_STEPS_OF_INSTRUCTION];
};

// NULL if the host is out of memory.
void *allocate_with_code(struct allocation **allocations, size_t size);

static inline struct source constant_source(uint64_t value) {
  return (struct source){value, ROW_ZERO, SCALAR_ZERO};
}

static inline struct source row_source(unsigned row) {
  return (struct source){0, row, SCALAR_ZERO};
}

static inline struct source scalar_source(unsigned index) {
  return (struct source){0, ROW_ZERO, index};
}

#define NO_SOURCE constant_source(0)

// Adds a step whose sources are zero.
struct step *emit(struct translation *translation, handler *run);
// Adds a step of another row, which may be NULL to refuse the instruction.
struct step *emit_opcode(struct translation *translation, const struct opcode *opcode, unsigned destination,
                         struct source a, struct source b, struct source c);
struct step *emit_named(struct translation *translation, const char *name, unsigned destination,
                        struct source a, struct source b, struct source c);
// The same into a new temporary, which it gives as a source.
struct source emit_value(struct translation *translation, const char *name, struct source a, struct source b,
                         struct source c);
void emit_copy(struct translation *translation, unsigned destination, struct source value);
// Emits a copy of these rows if a step that writes `written` would destroy them before a later one reads
// them.
unsigned emit_spared(struct translation *translation, unsigned first, unsigned count, unsigned written,
                     unsigned written_count);

// Rows that are free until the next instruction.
unsigned temporary_rows(struct translation *translation, unsigned count);

// These refuse the instruction if the operand is missing or of another kind.
unsigned rows_operand(struct translation *translation, unsigned index, unsigned count);
unsigned scalars_operand(struct translation *translation, unsigned index, unsigned count);
// Registers or a constant, without the operand's negation or absolute value.
struct source source_operand(struct translation *translation, unsigned index, enum type type);

// The word of an operand such as "off"; empty if it is none.
const char *word_operand(const struct translation *translation, unsigned index);
