#include "cli/analysis/flow/value.h"

#include "common/hash.h"

#include <glib.h>

// Each flag has a byte of its own.
enum { CARRY, ZERO, SIGN, OVERFLOW, FLAG_COUNT };

// AddressSanitizer finds an address's shadow by adding this, and a little more for the rest of a frame.
enum { SHADOW_OFFSET = 0x7fff8000, MAX_SHADOW_OF_FRAME = 0x7000 };

static uint32_t constant(unsigned number) {
  return BYTE_IS_CONSTANT | (number & 0xff);
}

static bool is_constant(uint32_t byte) {
  return (byte & (BYTE_IS_SYMBOL | BYTE_IS_CONSTANT)) == BYTE_IS_CONSTANT;
}

static uint32_t plain(uint32_t byte) {
  return is_constant(byte) ? constant(byte) : byte;
}

uint32_t byte_of_symbol(uint64_t name, unsigned marks) {
  return BYTE_IS_SYMBOL | (marks & BYTE_IS_WATCHED) | hash_word(HASH_SEED, name) >> 35;
}

static uint32_t derived(uint64_t name, uint32_t one, uint32_t other) {
  return byte_of_symbol(hash_word(hash_word(name, plain(one)), plain(other)), one | other);
}

struct value value_of_number(uint64_t number) {
  struct value value;
  for (int i = 0; i < VALUE_BYTES; i++, number >>= 8)
    value.bytes[i] = constant(number);
  return value;
}

struct value value_of_result(int32_t result) {
  struct value value = value_of_number((uint32_t)result);
  for (size_t i = 0; i < sizeof result; i++)
    value.bytes[i] |= BYTE_IS_RESULT;
  return value;
}

struct value value_of_symbol(uint64_t name, unsigned marks) {
  struct value value;
  for (int i = 0; i < VALUE_BYTES; i++)
    value.bytes[i] = byte_of_symbol(hash_word(name, i), marks);
  return value;
}

struct value value_of_instrumentation(void) {
  struct value value;
  for (int i = 0; i < VALUE_BYTES; i++)
    value.bytes[i] = BYTE_INSTRUMENTATION;
  return value;
}

bool value_is_number(const struct value *value, unsigned size, uint64_t *number) {
  uint64_t sum = 0;
  for (unsigned i = size; i--;) {
    if (!is_constant(value->bytes[i]))
      return false;
    sum = sum << 8 | (value->bytes[i] & 0xff);
  }
  *number = sum;
  return true;
}

bool value_is(const struct value *value, unsigned size, uint64_t number) {
  uint64_t actual = 0;
  return value_is_number(value, size, &actual) && actual == number;
}

static bool is_result(uint32_t byte) {
  return is_constant(byte) && byte & BYTE_IS_RESULT;
}

bool byte_is_marked(uint32_t byte) {
  return is_result(byte) || byte & BYTE_IS_WATCHED;
}

bool value_is_result(const struct value *value) {
  return is_result(value->bytes[0]);
}

bool value_is_watched(const struct value *value, unsigned size) {
  while (size && !(value->bytes[size - 1] & BYTE_IS_WATCHED))
    size--;
  return size;
}

uint64_t value_hash(uint64_t hash, const struct value *value, unsigned size) {
  for (unsigned i = 0; i < size; i++)
    hash = hash_word(hash, plain(value->bytes[i]));
  return hash;
}

bool bytes_differ(uint32_t one, uint32_t other, bool ignores_copies) {
  return plain(one) != plain(other) && one > BYTE_INSTRUMENTATION && other > BYTE_INSTRUMENTATION &&
         !(ignores_copies && is_result(one) && is_result(other));
}

bool values_differ(const struct value *one, const struct value *other, unsigned size, bool ignores_copies) {
  while (size && !bytes_differ(one->bytes[size - 1], other->bytes[size - 1], ignores_copies))
    size--;
  return size;
}

static uint32_t sign_of(uint32_t byte) {
  return is_constant(byte) ? constant(byte & 0x80 ? 0xff : 0) : derived(OP_MOVE_SIGNED, byte, 0);
}

struct value value_extend(struct value value, unsigned size, bool is_signed) {
  uint32_t filling = is_signed ? sign_of(value.bytes[size - 1]) : constant(0);
  for (unsigned i = size; i < VALUE_BYTES; i++)
    value.bytes[i] = filling;
  return value;
}

static uint32_t bitwise(enum operation operation, uint32_t a, uint32_t b) {
  if (is_constant(a) && is_constant(b))
    return constant(operation == OP_OR ? a | b : operation == OP_XOR ? a ^ b : a & b);
  uint32_t symbol = MAX(a, b), other = MIN(a, b);
  if (plain(other) == constant(operation == OP_AND ? 0xff : 0) || (a == b && operation != OP_XOR))
    return symbol;
  uint32_t absorbing = constant(operation == OP_AND ? 0 : 0xff);
  if (operation != OP_XOR && (plain(a) == absorbing || plain(b) == absorbing))
    return absorbing;
  return derived(operation, symbol, other);
}

// A byte of a sum depends only on those at and below it, so a register can hold two members of a structure.
static struct value add(const struct value *left, const struct value *right, bool subtracts, unsigned size,
                        uint32_t carry, struct value *flags) {
  struct value sum = value_of_number(0);
  for (unsigned i = 0; i < size; i++) {
    uint32_t a = left->bytes[i], b = right->bytes[i];
    if (is_constant(a) && is_constant(b) && is_constant(carry)) {
      int sign = subtracts ? -1 : 1, step = (int)(carry & 1);
      int plain_sum = (uint8_t)a + sign * ((uint8_t)b + step),
          signed_sum = (int8_t)a + sign * ((int8_t)b + step);
      sum.bytes[i] = constant(plain_sum);
      carry = constant(plain_sum != (uint8_t)plain_sum);
      flags->bytes[OVERFLOW] = constant(signed_sum != (int8_t)signed_sum);
    } else if (carry == constant(0) && (plain(b) == constant(0) || (!subtracts && plain(a) == constant(0)))) {
      sum.bytes[i] = plain(b) == constant(0) ? a : b;
      flags->bytes[OVERFLOW] = constant(0);
    } else {
      sum.bytes[i] = derived(
          OP_ADD, subtracts ? derived(OP_SUBTRACT, a, b) : derived(OP_ADD, MAX(a, b), MIN(a, b)), carry);
      carry = derived(CARRY, sum.bytes[i], 0);
      flags->bytes[OVERFLOW] = derived(OVERFLOW, sum.bytes[i], 0);
    }
  }
  flags->bytes[CARRY] = carry;
  return sum;
}

static struct value shift(enum operation operation, const struct value *left, const struct value *right,
                          unsigned size, struct value *flags) {
  uint64_t name = value_hash(value_hash(operation, left, size), right, 1), count = 0;
  unsigned marks = value_is_watched(left, size) ? BYTE_IS_WATCHED : 0;
  flags->bytes[CARRY] = flags->bytes[OVERFLOW] = byte_of_symbol(name, marks);
  if (!value_is_number(right, 1, &count))
    return value_of_symbol(name, marks);
  struct value source = value_extend(*left, size, operation == OP_SHIFT_SIGNED), result = value_of_number(0);
  int distance = (int)(count & (size == 8 ? 63 : 31)) * (operation == OP_SHIFT_LEFT ? -1 : 1);
  for (int i = 0; i < (int)size; i++) {
    int first_bit = 64 + 8 * i + distance, index = first_bit / 8 - 8, bits = first_bit % 8;
    uint32_t low = index < 0 ? constant(0) : source.bytes[index];
    uint32_t high = index < -1 ? constant(0) : source.bytes[index + 1];
    result.bytes[i] = !bits ? low
                      : is_constant(low) && is_constant(high)
                          ? constant(((high & 0xff) << 8 | (low & 0xff)) >> bits)
                          : derived(bits, low, high);
  }
  return result;
}

static uint32_t is_zero(const struct value *value, unsigned size) {
  uint32_t zero = constant(1);
  for (unsigned i = 0; i < size; i++) {
    if (!is_constant(value->bytes[i]))
      zero = derived(ZERO, zero, value->bytes[i]);
    else if (value->bytes[i] & 0xff)
      return constant(0);
  }
  return zero;
}

static bool is_instrumentation(enum operation operation, const struct value *value, unsigned size) {
  uint64_t number = 0;
  return value->bytes[0] == BYTE_INSTRUMENTATION ||
         ((operation == OP_ADD || operation == OP_OR) && size == 8 && value_is_number(value, 8, &number) &&
          number - SHADOW_OFFSET < MAX_SHADOW_OF_FRAME);
}

static struct value compute(enum operation operation, const struct value *left, const struct value *right,
                            unsigned size, struct value *flags) {
  struct value result = value_of_number(0);
  switch (operation) {
  case OP_ADD: return add(left, right, false, size, constant(0), flags);
  case OP_ADD_CARRY: return add(left, right, false, size, flags->bytes[CARRY], flags);
  case OP_COMPARE:
  case OP_SUBTRACT: return add(left, right, true, size, constant(0), flags);
  case OP_SUBTRACT_CARRY: return add(left, right, true, size, flags->bytes[CARRY], flags);
  case OP_NEGATE: return add(&result, left, true, size, constant(0), flags);
  case OP_SHIFT_LEFT:
  case OP_SHIFT_RIGHT:
  case OP_SHIFT_SIGNED: return shift(operation, left, right, size, flags);
  case OP_TEST_BIT:
    result = shift(OP_SHIFT_RIGHT, left, right, size, flags);
    flags->bytes[CARRY] = bitwise(OP_AND, result.bytes[0], constant(1));
    return result;
  default:
    flags->bytes[CARRY] = flags->bytes[OVERFLOW] = constant(0);
    for (unsigned i = 0; i < size; i++)
      result.bytes[i] = bitwise(operation == OP_TEST ? OP_AND : operation, left->bytes[i], right->bytes[i]);
    return result;
  }
}

struct value value_compute(enum operation operation, const struct value *left, const struct value *right,
                           unsigned size, struct value *flags) {
  // A branch on shadow memory goes as for memory that may be used.
  if (is_instrumentation(operation, left, size) || is_instrumentation(operation, right, size)) {
    *flags = value_of_number(1 << 8 * ZERO);
    return value_of_instrumentation();
  }
  if (operation == OP_NOT) {
    struct value ones = value_of_number(UINT64_MAX), unchanged;
    return compute(OP_XOR, left, &ones, size, &unchanged);
  }
  struct value result = compute(operation, left, right, size, flags);
  uint32_t top = result.bytes[size - 1];
  flags->bytes[SIGN] = is_constant(top) ? constant(top >> 7 & 1) : derived(SIGN, top, 0);
  flags->bytes[ZERO] = is_zero(&result, size);
  if (operation == OP_OR && (is_zero(left, size) == constant(0) || is_zero(right, size) == constant(0)))
    flags->bytes[ZERO] = constant(0);
  return result;
}

static uint32_t either(uint32_t one, uint32_t other) {
  return one == constant(1) || other == constant(1) ? constant(1) : bitwise(OP_OR, one, other);
}

uint32_t value_condition(const struct value *flags, enum condition condition) {
  const uint32_t *flag = flags->bytes;
  uint32_t is_less = bitwise(OP_XOR, flag[SIGN], flag[OVERFLOW]);
  switch (condition) {
  case IF_OVERFLOW: return flag[OVERFLOW];
  case IF_BELOW: return flag[CARRY];
  case IF_EQUAL: return flag[ZERO];
  case IF_NOT_ABOVE: return either(flag[CARRY], flag[ZERO]);
  case IF_SIGN: return flag[SIGN];
  case IF_LESS: return is_less;
  case IF_NOT_GREATER: return either(is_less, flag[ZERO]);
  default: return byte_of_symbol(value_hash(condition, flags, FLAG_COUNT), flag[ZERO]);
  }
}
