// How the instructions that do not transfer control change a machine.
#pragma once

#include "cli/analysis/flow/machine.h"

// What an instruction did that the machine does not keep.
struct effect {
  bool compares; // `data` with `other`
  bool stores;   // `data` at the address `other`, which is not private
  unsigned size;
  struct value data, other;
};

void execute(struct machine *machine, const struct instruction *instruction, struct effect *effect);
struct value read_operand(struct machine *machine, const struct operand *operand);

// As memmove and memset. They do nothing, and give false, unless the size is known and the target is private.
bool copy_memory(struct machine *machine, const struct value *to, const struct value *from,
                 const struct value *size, unsigned unit);
bool fill_memory(struct machine *machine, const struct value *to, const struct value *with,
                 const struct value *size, unsigned unit);
