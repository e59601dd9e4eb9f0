// A step's third source is the row of the first operand.
#include "atomics.h"

#include "../numbers.h"

#include <math.h>
#include <stdio.h>

typedef uint64_t operation(uint64_t old, uint64_t first, uint64_t second);

// The expression gives the new value from `old`, a and b.
#define OPERATION(name, type, from_bits, to_bits, expression)                                             \
  static uint64_t name(uint64_t old_bits, uint64_t a_bits, uint64_t b_bits) {                             \
    __attribute__((unused)) type old = from_bits(old_bits), a = from_bits(a_bits), b = from_bits(b_bits); \
    return to_bits(expression);                                                                           \
  }

// The operands come with zeros above them, and only as many bits of the result are kept.
#define UNSIGNED(name, expression) OPERATION(name, uint64_t, (uint64_t), (uint64_t), expression)
#define SIGNED(name, expression)                                   \
  OPERATION(name##_32, int32_t, (int32_t), (uint32_t), expression) \
  OPERATION(name##_64, int64_t, (int64_t), (uint64_t), expression)
#define REAL(name, expression)                                  \
  OPERATION(name##_32, float, as_float, float_bits, expression) \
  OPERATION(name##_64, double, as_double, double_bits, expression)

static uint32_t sum_of_halves(uint32_t a, uint32_t b) {
  return float_to_half(half_to_float(a) + half_to_float(b), TO_NEAREST);
}

static uint32_t sum_of_brain_floats(uint32_t a, uint32_t b) {
  return float_to_brain(as_float(a << 16) + as_float(b << 16));
}

UNSIGNED(swap, a)
UNSIGNED(swap_if_equal, old == b ? a : old)
UNSIGNED(add, old + a)
UNSIGNED(subtract, old - a)
UNSIGNED(subtract_from, a - old)
UNSIGNED(subtract_to_zero, old - LESSER(old, a))
UNSIGNED(increment, old >= a ? 0 : old + 1)
UNSIGNED(decrement, old == 0 || old > a ? a : old - 1)
UNSIGNED(wrap, old >= a ? old - a : old + b)
UNSIGNED(least, LESSER(old, a))
UNSIGNED(greatest, GREATER(old, a))
UNSIGNED(and_bits, (old & a))
UNSIGNED(or_bits, old | a)
UNSIGNED(xor_bits, old ^ a)
UNSIGNED(replace_bits, (old & ~a) | b)
UNSIGNED(add_halves, sum_of_halves(old, a) | sum_of_halves(old >> 16, a >> 16) << 16)
UNSIGNED(add_brain_floats, sum_of_brain_floats(old, a) | sum_of_brain_floats(old >> 16, a >> 16) << 16)
SIGNED(least_signed, LESSER(old, a))
SIGNED(greatest_signed, GREATER(old, a))
REAL(swap_if_equal_real, old == b ? a : old)
REAL(add_real, old + a)
REAL(least_real, a < old || isnan(old) ? a : old)
REAL(greatest_real, a > old || isnan(old) ? a : old)

// The names are those of all targets, without their widths.
static const struct {
  char names[48];
  operation *of_32_bits, *of_64_bits;
} operations[] = {{" add add_u ", add, add},
                  {" swap swap_b wrxchg_b ", swap, swap},
                  {" cmpswap cmpswap_b cmpst_b cmpstore_b ", swap_if_equal, swap_if_equal},
                  {" fcmpswap cmpswap_f cmpst_f cmpstore_f ", swap_if_equal_real_32, swap_if_equal_real_64},
                  {" sub sub_u ", subtract, subtract},
                  {" rsub_u ", subtract_from, subtract_from},
                  {" csub csub_u ", subtract_to_zero, subtract_to_zero},
                  {" inc inc_u ", increment, increment},
                  {" dec dec_u ", decrement, decrement},
                  {" wrap_b ", wrap, wrap},
                  {" umin min_u ", least, least},
                  {" umax max_u ", greatest, greatest},
                  {" smin min_i ", least_signed_32, least_signed_64},
                  {" smax max_i ", greatest_signed_32, greatest_signed_64},
                  {" fmin min_f ", least_real_32, least_real_64},
                  {" fmax max_f ", greatest_real_32, greatest_real_64},
                  {" and and_b ", and_bits, and_bits},
                  {" or or_b ", or_bits, or_bits},
                  {" xor xor_b ", xor_bits, xor_bits},
                  {" mskor_b ", replace_bits, replace_bits},
                  {" add_f ", add_real_32, add_real_64},
                  {" pk_add_f ", add_halves, NULL},
                  {" pk_add_bf ", add_brain_floats, NULL}};

struct atomic atomic_named(const char *name) {
  const char *doubled = strstr(name, "_x2");
  const int length = (int)(doubled ? doubled - name : (ptrdiff_t)strcspn(name, "136"));
  char stem[32];
  snprintf(stem, sizeof stem, " %.*s ", length, name);
  struct atomic atomic = {COUNT_OF(operations) - 1, doubled || strcmp(name + length, "64") == 0 ? 2 : 1,
                          strstr(name, "cmp")};
  while (atomic.operation >= 0 && !strstr(operations[atomic.operation].names, stem))
    atomic.operation--;
  return atomic;
}

static operation *operation_of(const struct step *step) {
  return step->access.size == 8 ? operations[step->access.operation].of_64_bits
                                : operations[step->access.operation].of_32_bits;
}

ALWAYS_INLINE uint64_t lane_value(const struct wave *wave, unsigned row, unsigned lane, unsigned size) {
  return size == 8 ? lane_pair(wave, row, lane) : wave->rows[row][lane];
}

ALWAYS_INLINE void set_result(struct wave *wave, const struct step *step, unsigned lane, uint64_t value,
                              unsigned size) {
  wave->rows[step->destination][lane] = value;
  if (size == 8)
    wave->rows[step->destination + 1][lane] = value >> 32;
}

ALWAYS_INLINE uint64_t operate_in_lane(const struct wave *wave, const struct step *step, unsigned lane,
                                       unsigned size, operation *operate, uint64_t old) {
  return operate(old, lane_value(wave, step->sources[2].row, lane, size),
                 lane_value(wave, step->access.second_row, lane, size));
}

static char *beyond_lds(struct wave *wave, const struct step *step, unsigned lane) {
  const struct lane_access access = {lds_address(lds_offset(wave, step, lane)), step->access.size, lane,
                                     WRITE, false};
  return host_address(wave, step, &access);
}

// Only one thread at a time runs a workgroup, so its LDS needs no lock.
ALWAYS_INLINE enum stop update_lds(struct wave *wave, const struct step *step, unsigned size,
                                   operation *operate) {
  char *lds = wave->group->lds;
  const uint64_t lds_size = wave->group->lds_size;
  const struct step copy = *step;
  switch_mode(wave, size == 8, wave->wide_mxcsr);
  FOR_EACH_LANE_OF(active_lanes(wave), lane) {
    uint64_t offset = lds_offset(wave, &copy, lane), old = 0;
    char *place = LIKELY(offset + size <= lds_size) ? lds + offset : beyond_lds(wave, step, lane);
    memcpy(&old, place, size);
    uint64_t updated = operate_in_lane(wave, &copy, lane, size, operate, old);
    memcpy(place, &updated, size);
    set_result(wave, &copy, lane, old, size);
  }
  switch_mode(wave, size == 8, wave->mxcsr);
  report_overrun(wave->group);
  return next_step(wave, step);
}

// Histograms and radix sorts are made of this one.
static enum stop add_in_lds(struct wave *wave, const struct step *step) {
  return update_lds(wave, step, 4, add);
}

static enum stop update_lds_32(struct wave *wave, const struct step *step) {
  return update_lds(wave, step, 4, operation_of(step));
}

static enum stop update_lds_64(struct wave *wave, const struct step *step) {
  return update_lds(wave, step, 8, operation_of(step));
}

static bool exchange(void *host, uint64_t *expected, uint64_t desired, unsigned size) {
  uint64_t seen = size == 8 ? __sync_val_compare_and_swap((uint64_t *)host, *expected, desired)
                            : __sync_val_compare_and_swap((uint32_t *)host, *expected, desired);
  bool exchanged = seen == *expected;
  *expected = seen;
  return exchanged;
}

static bool update_lane(struct wave *wave, const struct step *step, unsigned lane) {
  const unsigned size = step->access.size;
  const struct lane_access access = {flat_address(wave, step, lane), size, lane, WRITE, false};
  void *host = host_address(wave, step, &access);
  if (host && access.address % size)
    refuse_access(wave, step, &access, KERNEL_FAULT_APERTURE, ", which is not aligned for an atomic");
  if (!host || access.address % size)
    return false;
  uint64_t old = size == 8 ? __atomic_load_n((uint64_t *)host, __ATOMIC_RELAXED)
                           : __atomic_load_n((uint32_t *)host, __ATOMIC_RELAXED);
  while (!exchange(host, &old, operate_in_lane(wave, step, lane, size, operation_of(step), old), size))
    continue;
  set_result(wave, step, lane, old, size);
  return true;
}

// The memory system does these sums. It knows nothing of the wave's mode, or on CDNA of denormal floats.
static enum stop update_flat(struct wave *wave, const struct step *step) {
  const bool flushes = operation_of(step) == add_real_32 && wave->group->architecture < RDNA2;
  load_mxcsr(DEFAULT_MXCSR | (flushes ? MXCSR_FLUSH_INPUTS | MXCSR_FLUSH_RESULTS : 0));
  FOR_EACH_LANE_OF(active_lanes(wave), lane) {
    if (!update_lane(wave, step, lane))
      return STOP_FAULT;
  }
  load_mxcsr(wave->mxcsr);
  report_overrun(wave->group);
  return next_step(wave, step);
}

void emit_atomic(struct translation *translation, struct atomic atomic, struct addressing place,
                 unsigned result, unsigned first_operand, unsigned second_operand) {
  handler *run = place.space != LDS                               ? update_flat
                 : atomic.rows == 2                               ? update_lds_64
                 : operations[atomic.operation].of_32_bits == add ? add_in_lds
                                                                  : update_lds_32;
  place.sources[2] = row_source(first_operand);
  struct step *step = emit_access(translation, run, &place, result, 4 * atomic.rows,
                                  atomic.compares           ? COMPARE_AND_SWAP
                                  : result == ROW_DISCARDED ? ATOMIC
                                                            : ATOMIC_FETCH);
  step->access.second_row = second_operand;
  step->access.operation = atomic.operation;
}
