// What is known of an integer or an address, and arithmetic on that.
#pragma once

#include "cli/analysis/binary/instruction.h"

// What a value may have been computed from.
enum mark {
  FROM_RESULT = 1 << 0,
  FROM_OUTPUT = 1 << 1,     // a variable that the call was to write
  FROM_LATER_READ = 1 << 2, // of the stored error
  FROM_LATER_CALL = 1 << 3, // of the runtime
  MAY_BE_PADDING = 1 << 4,  // pushed where a compiler pushes any register to align the stack
  COMPUTED = 1 << 5,        // from the result, and so no plain copy of it
};

enum value_kind {
  VALUE_UNKNOWN,
  VALUE_NUMBER,
  VALUE_ON_STACK,     // an address, counted from a made-up base
  VALUE_ON_STACK_FROM // that address or a higher one
};

struct value {
  uint64_t number;
  uint8_t kind;
  uint8_t size; // the bytes of the number that are known
  uint8_t marks;
};

struct value number_value(uint64_t number, unsigned size, unsigned marks);
struct value unknown_value(unsigned marks);
bool value_is(struct value value, int32_t number);
bool value_is_on_stack(struct value value);

// Its lowest `size` bytes.
struct value value_cut(struct value value, unsigned size);
struct value value_extend(struct value value, unsigned size, bool is_signed);
// What is true of both, with the marks of both.
struct value value_join(struct value a, struct value b);

// For the operations from OP_ADD to OP_TEST_BIT, on `size` bytes. Reads and sets `flags`.
struct value value_compute(enum operation operation, struct value left, struct value right, unsigned size,
                           struct value *flags);
// 1, 0 or unknown, with the marks of the flags.
struct value value_of_condition(struct value flags, enum condition condition);
