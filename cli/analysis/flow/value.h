// What is known of the bytes of a register or a piece of memory, and arithmetic on that.
#pragma once

#include "cli/analysis/binary/instruction.h"

// A byte is a constant, or a symbol: a hash of how it was computed, so that equal symbols are equal bytes.
enum {
  BYTE_UNDEFINED = 0,       // no correct code reads it
  BYTE_INSTRUMENTATION = 1, // belongs to a coverage counter or a sanitizer's shadow memory
  BYTE_IS_CONSTANT = 1 << 8,
  BYTE_IS_RESULT = 1 << 9,   // a constant that is a plain copy of a byte of the result
  BYTE_IS_WATCHED = 1 << 29, // a symbol computed from what one question is about
  BYTE_IS_SYMBOL = 1 << 30,
};

enum { VALUE_BYTES = 16 };

struct value {
  uint32_t bytes[VALUE_BYTES]; // the lowest first
};

struct value value_of_number(uint64_t number);
// The result of a call, with the upper half of rax as zeros.
struct value value_of_result(int32_t result);
// `marks` is 0 or BYTE_IS_WATCHED.
struct value value_of_symbol(uint64_t name, unsigned marks);
struct value value_of_instrumentation(void);
uint32_t byte_of_symbol(uint64_t name, unsigned marks);

// Whether the lowest `size` bytes, at most 8, are constants, and which number they make.
bool value_is_number(const struct value *value, unsigned size, uint64_t *number);
bool value_is(const struct value *value, unsigned size, uint64_t number);
bool value_is_result(const struct value *value);
// Whether it is a copy of the result, or watched.
bool byte_is_marked(uint32_t byte);
bool value_is_watched(const struct value *value, unsigned size);
uint64_t value_hash(uint64_t hash, const struct value *value, unsigned size);

// Whether two bytes in use can be unequal. With `ignores_copies`, any two copies of a result count as equal.
bool bytes_differ(uint32_t one, uint32_t other, bool ignores_copies);
bool values_differ(const struct value *one, const struct value *other, unsigned size, bool ignores_copies);

// Replaces the bytes above the lowest `size`.
struct value value_extend(struct value value, unsigned size, bool is_signed);

// For the operations from OP_NOT to OP_TEST_BIT, on at most 8 bytes. Reads and sets `flags`.
struct value value_compute(enum operation operation, const struct value *left, const struct value *right,
                           unsigned size, struct value *flags);

// A constant 1 or 0, or a symbol, for a condition that is not negated.
uint32_t value_condition(const struct value *flags, enum condition condition);
