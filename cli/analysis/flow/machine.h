// What is known of the registers and the private memory at one point of a program. Private memory is the
// stack and the exception in flight, both at made-up addresses.
#pragma once

#include "cli/analysis/flow/program.h"

#define STACK_TOP UINT64_C(0x7f0000000000) // of the outermost frame that a machine holds
#define EXCEPTION_OBJECT (STACK_TOP + 0x8000)
enum { EXCEPTION_BYTES = 0x1000, MAX_CALL_FRAMES = 20 };

struct call_frame {
  struct code_address next; // the instruction to execute, which in a caller is the return address
  uint64_t top;             // rsp before the call that made the frame
  uint64_t clobbered;       // the registers that its caller cannot count on
  bool is_tail_called;      // it has taken the place of the function that was called
};

struct machine {
  struct value registers[REGISTER_COUNT];
  GArray *memory;  // struct memory_line, by rising address
  GArray *escaped; // struct extent: the private memory that other code may have a pointer to
  uint64_t epoch;  // names the state of all other memory
  struct value stored_error, thrown_type;

  struct call_frame frames[MAX_CALL_FRAMES];
  unsigned depth;   // the index of the running frame
  unsigned entered; // how many of the frames are not on the recorded stack
  size_t recorded;  // the index in that stack of the innermost one that is

  uint64_t fresh_registers; // written since the last call and not read, so they are meant for the next
  uint64_t fresh_words;     // of the stack, by their address in words modulo 64, written since then
  // The same since the last call that was not entered: those written as variables, by rbp, and the others.
  uint64_t new_variables, new_words;
  bool is_guessed;         // no walk has led here, so a pointer that is not known may be one to the stack
  bool has_read_elsewhere; // through a pointer that is not known, since the last call
  struct {
    uint32_t are_equal; // the symbol of the zero flag
    struct value left, right;
  } compared; // last
  struct {
    uint64_t address, entry_size, last_index;
    uint64_t index; // a hash of its symbols
  } table;          // the last load with an index that is not known, which may be from a jump table
};

struct memory_line {
  uint64_t address;
  struct value value; // BYTE_UNDEFINED where nothing was written
};

// At the entry of a function, of whose arguments nothing is known.
struct machine machine_new(struct code_address function);
struct machine machine_copy(const struct machine *machine);
void machine_clear(struct machine *machine);

static inline const struct call_frame *machine_frame(const struct machine *machine) {
  return &machine->frames[machine->depth];
}

// Where the innermost recorded function stands.
static inline const struct call_frame *machine_recorded_frame(const struct machine *machine) {
  return &machine->frames[machine->depth - machine->entered];
}

void machine_go_to(struct machine *machine, uint64_t address);
// Equal for machines at the same instruction with the same callers.
uint64_t machine_position(const struct machine *machine);
// 0 if it is not known.
uint64_t machine_stack_pointer(const struct machine *machine);

// 0 unless the value is an address in private memory.
uint64_t private_address(const struct value *value);
struct value machine_load(const struct machine *machine, uint64_t address, unsigned size);
// BYTE_UNDEFINED if nothing was written there.
uint32_t machine_byte(const struct machine *machine, uint64_t address);
void machine_store(struct machine *machine, uint64_t address, unsigned size, const struct value *value);
void machine_erase(struct machine *machine, struct extent range);

// What a pointer to a private address can reach.
struct object {
  struct extent extent;
  bool is_exact;      // debug information says that it ends there
  bool is_argument;   // of a call, for certain
  bool may_be_reused; // an earlier object may have left its bytes there
};
struct object machine_object_at(const struct machine *machine, uint64_t address);
// Other code may from now on get at what lies there. False if it could already.
bool machine_escape_object(struct machine *machine, struct extent object);
// The same for what a value points to, if it is a private address.
void machine_escape(struct machine *machine, const struct value *value);

// Puts a constant in the place of a symbol, if the two bytes are such.
void machine_equate(struct machine *machine, uint32_t one, uint32_t other);

// Sets the registers that a call need not preserve, but for those in `kept`.
void machine_clobber(struct machine *machine, uint64_t kept);
// The running frame stands after the call. False if there are too many frames.
bool machine_enter(struct machine *machine, struct code_address function);
// There must be a caller.
void machine_leave(struct machine *machine);

// Whether one of some bytes differs in the two machines, or is a copy of the result or watched in the first.
bool machines_depend_at(const struct machine *one, const struct machine *other, struct extent range);
bool machines_differ_at(const struct machine *one, const struct machine *other, struct extent range,
                        bool ignores_copies);
bool machines_differ(const struct machine *one, const struct machine *other, uint64_t registers);
// Of the places where both have constants that differ, and of those constants.
uint64_t machines_hash_differences(const struct machine *one, const struct machine *other);

// Keeps in each of `count` machines what is also true of its counterpart in `from`. What differs between the
// machines of either set still differs. False if that changes nothing.
bool machines_join(struct machine *into, struct machine *from, unsigned count, uint64_t position);
