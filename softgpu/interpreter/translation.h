// What the families use to turn the instruction at hand into steps.
#pragma once

#include "instruction.h"
#include "opcodes.h"

enum { MAX_STEPS_OF_INSTRUCTION = 48, MAX_STEPS = 512, MAX_FOLLOWED_READS = 4 };

// Memory that lives as long as the decoded code.
struct allocation {
  struct allocation *next;
  _Alignas(64) char bytes[];
};

// For checks/speculation.c: the step that logs a read of the LDS, and the register that has its value by now.
struct followed_read {
  unsigned step;
  enum operand_kind kind;
  unsigned first;
  bool is_mask;
};

// A trace in the making: instructions that follow each other in memory, up to one that never falls through.
struct translation {
  struct instruction instruction;
  const struct target *target;
  bool checks_races;
  uint64_t image;
  uint32_t offset, next_offset;
  uint16_t ordinal, next_temporary;
  bool refused;      // an operand or step of this instruction is not built
  bool ended;        // nothing follows this instruction
  bool load_pending; // no s_waitcnt has yet followed the last load from global memory
  unsigned indexed;  // the operands that s_set_gpr_idx_on has made relative to M0: three sources, the result
  struct allocation **allocations;
  struct followed_read followed[MAX_FOLLOWED_READS];
  unsigned followed_count, step_count;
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
// Gives the row, or a copy of it if it is the one that is `overwritten` before a later step reads it.
unsigned emit_saved(struct translation *translation, unsigned row, unsigned overwritten);

// Between these two, the steps run in other lanes. SCALAR_SAVED_EXEC holds those that were active.
void emit_lanes_begin(struct translation *translation, struct source lanes);
void emit_lanes_end(struct translation *translation);

// Rows that are free until the next instruction.
unsigned temporary_rows(struct translation *translation, unsigned count);

static inline bool is_rdna(const struct translation *translation) {
  return translation->target->architecture >= RDNA2;
}

// What the "*" of a row's name stands for in the instruction at hand.
static inline const char *name_after(const struct translation *translation, const struct opcode *row) {
  return translation->instruction.name + strlen(row->name) - 1;
}

// The constant in the lower half of an instruction's first word.
static inline uint16_t short_constant(const struct translation *translation) {
  return translation->instruction.words[0];
}

// These refuse the instruction if the operand is missing or of another kind.
unsigned rows_operand(struct translation *translation, unsigned index, unsigned count);
unsigned scalars_operand(struct translation *translation, unsigned index, unsigned count);
// A bit for each lane, in as many scalar registers as the wave's size asks for. `null` gives `otherwise`.
unsigned mask_operand(struct translation *translation, unsigned index, unsigned otherwise);
// Registers or a constant, without the operand's negation or absolute value.
struct source source_operand(struct translation *translation, unsigned index, enum type type);

// The word of an operand such as "off"; empty if it is none.
const char *word_operand(const struct translation *translation, unsigned index);
