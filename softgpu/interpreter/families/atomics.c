// Atomic operations on LDS and on flat addresses. The third source's row is the operand, and its constant the
// row of a second one. The old value goes to the destination.
#include "../numbers.h"
#include "accesses.h"

#include <math.h>

typedef uint64_t operation(uint64_t old, uint64_t first, uint64_t second);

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
                 lane_value(wave, step->sources[2].constant, lane, size));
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
    if (UNLIKELY(offset + size > lds_size) && !host_address(wave, step, lds_address(offset), size, WRITE))
      return STOP_FAULT;
    memcpy(&old, lds + offset, size);
    uint64_t updated = operate_in_lane(wave, &copy, lane, size, operate, old);
    memcpy(lds + offset, &updated, size);
    set_result(wave, &copy, lane, old, size);
  }
  switch_mode(wave, size == 8, wave->mxcsr);
  return next_step(wave, step);
}

static bool exchange(void *host, uint64_t *expected, uint64_t desired, unsigned size) {
  uint64_t seen = size == 8 ? __sync_val_compare_and_swap((uint64_t *)host, *expected, desired)
                            : __sync_val_compare_and_swap((uint32_t *)host, *expected, desired);
  bool exchanged = seen == *expected;
  *expected = seen;
  return exchanged;
}

// With flag_in, the addresses are a buffer's, where 0 stands for a lane beyond its end.
static enum stop update_flat(struct wave *wave, const struct step *step, unsigned size, operation *operate) {
  // The memory system does these sums: it knows nothing of the wave's mode, or of denormal floats.
  load_mxcsr(DEFAULT_MXCSR | (size == 4 ? MXCSR_FLUSH_INPUTS | MXCSR_FLUSH_RESULTS : 0));
  FOR_EACH_LANE_OF(active_lanes(wave), lane) {
    uint64_t address = flat_address(wave, step, lane), old = 0;
    if (address || !step->flag_in) {
      void *host = host_address(wave, step, address, size, WRITE);
      if (!host)
        return STOP_FAULT;
      if (address % size)
        return wave_fault(wave, step, KERNEL_FAULT_APERTURE,
                          "made an atomic access to %p, which is not aligned", (void *)address);
      old = size == 8 ? __atomic_load_n((uint64_t *)host, __ATOMIC_RELAXED)
                      : __atomic_load_n((uint32_t *)host, __ATOMIC_RELAXED);
      while (!exchange(host, &old, operate_in_lane(wave, step, lane, size, operate, old), size))
        continue;
    }
    set_result(wave, step, lane, old, size);
  }
  load_mxcsr(wave->mxcsr);
  return next_step(wave, step);
}

// The expression gives the new value from `old`, a and b.
#define ATOMIC(name, type, from_bits, to_bits, expression)                                                \
  ALWAYS_INLINE uint64_t name(uint64_t old_bits, uint64_t a_bits, uint64_t b_bits) {                      \
    __attribute__((unused)) type old = from_bits(old_bits), a = from_bits(a_bits), b = from_bits(b_bits); \
    return to_bits(expression);                                                                           \
  }                                                                                                       \
  static enum stop lds_##name(struct wave *wave, const struct step *step) {                               \
    return update_lds(wave, step, sizeof(type), name);                                                    \
  }                                                                                                       \
  static enum stop flat_##name(struct wave *wave, const struct step *step) {                              \
    return update_flat(wave, step, sizeof(type), name);                                                   \
  }                                                                                                       \
  OPCODE("lds_" #name, sizeof(type) == 8 ? U64 : U32, .run = lds_##name);                                 \
  OPCODE("flat_" #name, sizeof(type) == 8 ? U64 : U32, .run = flat_##name)

#define UNSIGNED(name, n, expression) ATOMIC(name##n, uint##n##_t, (uint##n##_t), (uint##n##_t), expression)
#define SIGNED(name, n, expression) ATOMIC(name##n, int##n##_t, (int##n##_t), (uint##n##_t), expression)

#define ATOMICS(n, real, as_real, real_bits)                                   \
  UNSIGNED(wrxchg_b, n, a);                                                    \
  UNSIGNED(cmpst_b, n, old == a ? b : old);                                    \
  UNSIGNED(add_u, n, old + a);                                                 \
  UNSIGNED(sub_u, n, old - a);                                                 \
  UNSIGNED(rsub_u, n, a - old);                                                \
  UNSIGNED(inc_u, n, old >= a ? 0 : old + 1);                                  \
  UNSIGNED(dec_u, n, old == 0 || old > a ? a : old - 1);                       \
  UNSIGNED(min_u, n, LESSER(old, a));                                          \
  UNSIGNED(max_u, n, GREATER(old, a));                                         \
  SIGNED(min_i, n, LESSER(old, a));                                            \
  SIGNED(max_i, n, GREATER(old, a));                                           \
  UNSIGNED(and_b, n, (old & a));                                               \
  UNSIGNED(or_b, n, old | a);                                                  \
  UNSIGNED(xor_b, n, old ^ a);                                                 \
  UNSIGNED(mskor_b, n, (old & ~a) | b);                                        \
  ATOMIC(cmpst_f##n, real, as_real, real_bits, old == a ? b : old);            \
  ATOMIC(add_f##n, real, as_real, real_bits, old + a);                         \
  ATOMIC(min_f##n, real, as_real, real_bits, a < old || isnan(old) ? a : old); \
  ATOMIC(max_f##n, real, as_real, real_bits, a > old || isnan(old) ? a : old)
ATOMICS(32, float, as_float, float_bits);
ATOMICS(64, double, as_double, double_bits);
UNSIGNED(wrap_b, 32, old >= a ? old - a : old + b);

static uint32_t sum_of_halves(uint32_t a, uint32_t b) {
  return float_to_half(half_to_float(a) + half_to_float(b), TO_NEAREST);
}
ATOMIC(pk_add_f16, uint32_t, (uint32_t), (uint32_t),
       sum_of_halves(old, a) | sum_of_halves(old >> 16, a >> 16) << 16);
