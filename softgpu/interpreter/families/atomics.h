// Atomic operations on LDS and on flat addresses.
#pragma once

#include "accesses.h"

struct atomic {
  int operation; // -1 if it is not built
  unsigned rows; // of each operand
  bool compares; // it swaps only if the second operand is what is there
};

// By what follows "ds_" or "_atomic_" in the instruction's name on any target, without "_rtn".
struct atomic atomic_named(const char *name);

// The old values go to the rows of the result, which may be ROW_DISCARDED. The place is in LDS or flat.
void emit_atomic(struct translation *translation, struct atomic atomic, struct addressing place,
                 unsigned result, unsigned first_operand, unsigned second_operand);
