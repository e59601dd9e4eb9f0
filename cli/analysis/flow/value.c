#include "cli/analysis/flow/value.h"

#include <glib.h>

enum { CARRY = 1, ZERO = 2, SIGN = 4, OVERFLOW = 8 };

static uint64_t mask_of(unsigned size) {
  return size >= 8 ? UINT64_MAX : (UINT64_C(1) << 8 * size) - 1;
}

static bool is_negative(uint64_t number, unsigned size) {
  return number & (mask_of(size) ^ mask_of(size) >> 1);
}

struct value number_value(uint64_t number, unsigned size, unsigned marks) {
  return (struct value){number & mask_of(size), VALUE_NUMBER, MIN(size, 8), marks};
}

struct value unknown_value(unsigned marks) {
  return (struct value){.marks = marks};
}

bool value_is(struct value value, int32_t number) {
  return value.kind == VALUE_NUMBER && value.size >= 4 && (uint32_t)value.number == (uint32_t)number;
}

bool value_is_on_stack(struct value value) {
  return value.kind == VALUE_ON_STACK || value.kind == VALUE_ON_STACK_FROM;
}

struct value value_cut(struct value value, unsigned size) {
  if (value.kind == VALUE_NUMBER && value.size >= size)
    return number_value(value.number, size, value.marks);
  return value_is_on_stack(value) && size == 8 ? value : unknown_value(value.marks);
}

struct value value_extend(struct value value, unsigned size, bool is_signed) {
  if (value.kind != VALUE_NUMBER)
    return value;
  bool fills = is_signed && is_negative(value.number, value.size);
  return number_value(value.number | (fills ? ~mask_of(value.size) : 0), size, value.marks);
}

struct value value_join(struct value a, struct value b) {
  unsigned marks = a.marks | b.marks;
  if (value_is_on_stack(a) && value_is_on_stack(b) && a.number <= b.number)
    return (struct value){a.number, a.number == b.number ? MAX(a.kind, b.kind) : VALUE_ON_STACK_FROM, 8,
                          marks};
  unsigned size = MIN(a.size, b.size);
  if (a.kind == VALUE_NUMBER && b.kind == VALUE_NUMBER && !((a.number ^ b.number) & mask_of(size)))
    return number_value(a.number, size, marks);
  return unknown_value(marks);
}

static struct value compute_address(enum operation operation, struct value address, struct value other) {
  if (other.kind == VALUE_UNKNOWN && operation == OP_ADD)
    address.kind = VALUE_ON_STACK_FROM;
  else if (other.kind == VALUE_NUMBER && operation == OP_ADD)
    address.number += other.number;
  else if (other.kind == VALUE_NUMBER && operation == OP_SUBTRACT)
    address.number -= other.number;
  else if (other.kind == VALUE_NUMBER && operation == OP_AND)
    address.number &= other.number;
  else
    address = unknown_value(0);
  address.marks |= other.marks;
  return address;
}

// Adds CARRY and OVERFLOW to `flags`.
static uint64_t compute_number(enum operation operation, uint64_t a, uint64_t b, bool carry, unsigned size,
                               unsigned *flags) {
  unsigned shift = b & (size == 8 ? 63 : 31);
  uint64_t result = 0;
  switch (operation) {
  case OP_ADD:
  case OP_ADD_CARRY:
    result = (a + b + carry) & mask_of(size);
    *flags |= (result < a || (carry && result == a) ? CARRY : 0) |
              (is_negative(~(a ^ b) & (a ^ result), size) ? OVERFLOW : 0);
    return result;
  case OP_SUBTRACT:
  case OP_SUBTRACT_CARRY:
  case OP_COMPARE:
    result = a - b - carry;
    *flags |=
        (a < b || (carry && a == b) ? CARRY : 0) | (is_negative((a ^ b) & (a ^ result), size) ? OVERFLOW : 0);
    return result;
  case OP_OR: return a | b;
  case OP_XOR: return a ^ b;
  case OP_SHIFT_LEFT: return a << shift;
  case OP_SHIFT_RIGHT: return a >> shift;
  case OP_SHIFT_SIGNED: return is_negative(a, size) ? ~((~a & mask_of(size)) >> shift) : a >> shift;
  case OP_TEST_BIT: *flags |= a >> shift & 1 ? CARRY : 0; return a;
  default: return a & b;
  }
}

// Whether this side alone gives the outcome, as in `and $0, %eax`, or in `failed || other` without a branch.
static bool settles(enum operation operation, struct value side, unsigned size) {
  if (side.kind != VALUE_NUMBER)
    return false;
  if (operation == OP_OR)
    return side.number == mask_of(size) || (side.number == 1 && size == 1 && side.marks & COMPUTED);
  return (operation == OP_AND || operation == OP_TEST) && !side.number;
}

struct value value_compute(enum operation operation, struct value left, struct value right, unsigned size,
                           struct value *flags) {
  if (operation == OP_NEGATE) {
    right = left;
    left = number_value(0, size, 0);
    operation = OP_SUBTRACT;
  }
  if (settles(operation, left, size) || settles(operation, right, size)) {
    struct value side = settles(operation, right, size) ? right : left;
    if (side.marks)
      side.marks = left.marks | right.marks;
    left = right = side;
  }
  bool takes_carry = operation == OP_ADD_CARRY || operation == OP_SUBTRACT_CARRY;
  struct value carry = takes_carry ? value_of_condition(*flags, IF_BELOW) : number_value(0, 1, 0);
  unsigned marks = left.marks | right.marks | carry.marks;
  marks |= marks & FROM_RESULT ? COMPUTED : 0;
  *flags = unknown_value(marks);
  if (value_is_on_stack(left))
    return compute_address(operation, left, right);
  if (value_is_on_stack(right) && operation == OP_ADD)
    return compute_address(operation, right, left);
  if (left.kind != VALUE_NUMBER || right.kind != VALUE_NUMBER || carry.kind != VALUE_NUMBER)
    return unknown_value(marks);

  unsigned bits = 0;
  struct value result = number_value(
      compute_number(operation, left.number, right.number, carry.number, size, &bits), size, marks);
  bits |= (result.number ? 0 : ZERO) | (is_negative(result.number, size) ? SIGN : 0);
  if (operation < OP_SHIFT_LEFT || operation > OP_SHIFT_SIGNED)
    *flags = number_value(bits, 1, marks);
  return result;
}

struct value value_of_condition(struct value flags, enum condition condition) {
  uint64_t bits = flags.number;
  bool is_less = !(bits & SIGN) != !(bits & OVERFLOW), holds = false;
  switch (condition & ~1U) {
  case IF_OVERFLOW: holds = bits & OVERFLOW; break;
  case IF_BELOW: holds = bits & CARRY; break;
  case IF_EQUAL: holds = bits & ZERO; break;
  case IF_NOT_ABOVE: holds = bits & (CARRY | ZERO); break;
  case IF_SIGN: holds = bits & SIGN; break;
  case IF_LESS: holds = is_less; break;
  case IF_NOT_GREATER: holds = is_less || bits & ZERO; break;
  default: return unknown_value(flags.marks);
  }
  return flags.kind == VALUE_NUMBER ? number_value(holds != (condition & 1), 1, flags.marks)
                                    : unknown_value(flags.marks);
}
