// What is known of the registers and the stack at one point of a function, and how instructions change that.
#pragma once

#include "cli/analysis/binary/binary.h"
#include "cli/analysis/flow/value.h"

struct cell {
  uint64_t address, size;
  struct value value;
};

enum { MAX_CELLS = 48 };

struct machine {
  struct value registers[REGISTER_COUNT];
  // The registers written since the last call, which may hold the next one's arguments. rsp stands for the
  // top of the stack too.
  uint32_t written;
  unsigned cell_count;
  struct cell cells[MAX_CELLS]; // the known parts of the stack, oldest first
};

// What an instruction did that the machine does not keep.
struct effect {
  uint8_t marks;            // of all that it read
  struct value escaped;     // what went where it cannot be followed
  struct value stored_at;   // the address that it wrote to
  struct value left, right; // what it computed with
};

// For operations before OP_JUMP.
struct effect machine_execute(struct machine *machine, const struct binary *binary,
                              const struct instruction *instruction);
struct value machine_read(const struct machine *machine, const struct binary *binary,
                          const struct operand *operand);

// False if there is no room for a marked value.
bool machine_store(struct machine *machine, uint64_t address, uint64_t size, struct value value);
// The marks of a value, and of the cells within `reach` bytes of where it points.
unsigned machine_marks_behind(const struct machine *machine, struct value value, uint64_t reach);
unsigned machine_marks(const struct machine *machine, bool with_cells);

// Forgets the unmarked numbers that are stored in a range.
void machine_forget(struct machine *machine, struct extent range);
void machine_unmark(struct machine *machine, unsigned marks);
// Leaves the registers as after a call of which nothing is known but the ABI.
void machine_return(struct machine *machine, struct value result);
// Keeps in `machine` only what is also true of `other`, and the marks of both. False if that changes nothing.
bool machine_join(struct machine *machine, const struct machine *other);
