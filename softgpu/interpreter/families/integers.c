// Vector arithmetic on integers. A name that ends in _clamp is the instruction with that modifier.
#include "vector.h"

COMMON_BINARY(v_add_u32, U32, a + b);
COMMON_BINARY(v_sub_u32, U32, a - b);
VECTOR_ALIAS(v_subrev_u32, v_sub_u32, U32, U32, U32, NONE, SWAPPED);
VECTOR_ALIAS(v_add_i32, v_add_u32, I32, I32, I32, NONE, 0);
VECTOR_ALIAS(v_sub_i32, v_sub_u32, I32, I32, I32, NONE, 0);
COMMON_TERNARY(v_add3_u32, U32, a + b + c);
TERNARY(v_xad_u32, U32, (a ^ b) + c);
COMMON_TERNARY(v_lshl_add_u32, U32, (a << b % 32) + c);
COMMON_TERNARY(v_add_lshl_u32, U32, (a + b) << c % 32);

BINARY(v_add_u32_clamp, U32, a + LESSER(b, ~a));
BINARY(v_sub_u32_clamp, U32, a - LESSER(a, b));
VECTOR_ALIAS(v_subrev_u32_clamp, v_sub_u32_clamp, U32, U32, U32, NONE, 0);
BINARY(v_add_i32_clamp, I32, CLAMPED((int64_t)a + b, INT32_MIN, INT32_MAX));
BINARY(v_sub_i32_clamp, I32, CLAMPED((int64_t)a - b, INT32_MIN, INT32_MAX));

// The carry comes in as 0 or all ones, and goes out as the sign bit.
ALWAYS_INLINE chunk_t sum_with_carry(chunk_t a, chunk_t b, chunk_t *carry) {
  chunk_t sum = a + b - *carry;
  *carry = (a & b) | ((a | b) & ~sum);
  return sum;
}

ALWAYS_INLINE struct chunk_pair add(struct operands *x) {
  return low_only(sum_with_carry(x->a.low, x->b.low, &x->flag));
}

ALWAYS_INLINE struct chunk_pair subtract(struct operands *x) {
  chunk_t a = x->a.low, b = x->b.low, difference = a - b + x->flag;
  x->flag = (~a & b) | (~(a ^ b) & difference);
  return low_only(difference);
}

CHUNKWISE(v_add_co_u32, U32, U32, U32, NONE, FLAG_OUT, add);
CHUNKWISE(v_sub_co_u32, U32, U32, U32, NONE, FLAG_OUT, subtract);
HANDLER_OF_LANES(add_with_carry, U32, U32, FLAG_OUT | FLAG_IN, add)
CHUNKWISE(v_subb_co_u32, U32, U32, U32, NONE, FLAG_OUT | FLAG_IN, subtract);
VECTOR_ALIAS(v_subrev_co_u32, v_sub_co_u32, U32, U32, U32, NONE, FLAG_OUT | SWAPPED);
VECTOR_ALIAS(v_subbrev_co_u32, v_subb_co_u32, U32, U32, U32, NONE, FLAG_OUT | FLAG_IN | SWAPPED);

// A v_add_co_u32 and the v_addc_co_u32 after it, which make nearly every address. The carry stays in a
// vector.
// Either the flags of the second replace those of the first, or nobody wants them.
ALWAYS_INLINE enum stop add_both_halves(struct wave *wave, const struct step *step, bool gives_last_carry) {
  if (UNLIKELY(!is_whole(wave, active_lanes(wave))))
    return run_v_add_co_u32(wave, step);
  const struct chunk_source a = chunk_source(wave, &step[0].sources[0], true, true),
                            b = chunk_source(wave, &step[0].sources[1], true, true),
                            c = chunk_source(wave, &step[1].sources[0], true, true),
                            d = chunk_source(wave, &step[1].sources[1], true, true);
  chunk_t *low = chunks_of(row_at(wave, step[0].destination)),
          *high = chunks_of(row_at(wave, step[1].destination));
  struct signs flags = {0};
  _Pragma("GCC unroll 8") for (size_t i = 0; i < CHUNKS; i++) {
    if (i == CHUNKS / 2 && wave->size < LANES)
      break;
    const chunk_t addend = read_chunk(&a, i).low, sum = addend + read_chunk(&b, i).low;
    low[i] = sum;
    const chunk_t first_carry = (chunk_t)(sum < addend);
    chunk_t carry = first_carry;
    high[i] = sum_with_carry(read_chunk(&c, i).low, read_chunk(&d, i).low, &carry);
    add_signs(&flags, gives_last_carry ? carry : first_carry, ALL_LANES, i);
  }
  set_lane_mask(wave, step->flag_out, flags.lanes);
  return next_step(wave, step + 1);
}

static enum stop add_64_bits(struct wave *wave, const struct step *step) {
  return add_both_halves(wave, step, true);
}

static enum stop add_64_bits_without_carry(struct wave *wave, const struct step *step) {
  return add_both_halves(wave, step, false);
}

// The second step stays, for a wave that is not whole or that jumps between the two.
static bool translate_add_with_carry(struct translation *translation, const struct opcode *opcode) {
  const bool built = translate_vector(translation, opcode);
  if (!built || translation->refused || translation->instruction.modifier_count ||
      translation->step_count < 2)
    return built;
  struct step *second = &translation->steps[translation->step_count - 1], *first = second - 1;
  const unsigned carry = first->flag_out;
  const bool reads_carry =
      second->sources[0].scalar / 2 == carry / 2 || second->sources[1].scalar / 2 == carry / 2;
  if (first->run == run_v_add_co_u32 && second->run == add_with_carry && second->flag_in == carry &&
      !reads_carry)
    first->run = second->flag_out == carry              ? add_64_bits
                 : second->flag_out == SCALAR_DISCARDED ? add_64_bits_without_carry
                                                        : first->run;
  return true;
}
OPCODE("v_addc_co_u32", U32, {U32, U32}, translate_add_with_carry, add_with_carry,
       .traits = FLAG_OUT | FLAG_IN);

ALWAYS_INLINE uint32_t high_product(uint32_t a, uint32_t b) {
  return (uint64_t)a * b >> 32;
}

ALWAYS_INLINE uint32_t signed_high_product(int32_t a, int32_t b) {
  return (uint64_t)((int64_t)a * b) >> 32;
}

// The compiler does not find the host's instruction for these products.
ALWAYS_INLINE chunk_t joined_sum(chunk_t a, chunk_t b, chunk_t c) {
  return (chunk_t)HOST(add_epi64)(HOST(mul_epu32)((host_integers)a, (host_integers)b), (host_integers)c);
}

// The product's high half is at most 2^32 - 2, so the sum has wrapped just if its high half has fallen.
ALWAYS_INLINE struct chunk_pair multiply_and_add(struct operands *x) {
  const chunk_t a = x->a.low, b = x->b.low;
  const chunk_t first = joined_sum(joined_first(a, a), joined_first(b, b), joined_first(x->c.low, x->c.high));
  const chunk_t second =
      joined_sum(joined_second(a, a), joined_second(b, b), joined_second(x->c.low, x->c.high));
  x->flag = (chunk_t)(high_halves(first, second) < x->c.high);
  return pair_of(low_halves(first, second), high_halves(first, second));
}

ALWAYS_INLINE struct chunk_pair multiply_high(struct operands *x) {
  x->c = (struct chunk_pair){0};
  return low_only(multiply_and_add(x).high);
}

// The flag is the 65th bit of the signed sum.
ALWAYS_INLINE int64_t signed_sum(int64_t a, int64_t b, uint32_t *flag) {
  uint64_t sum = (uint64_t)a + b;
  *flag = ((a & b) | ((a | b) & sum)) >> 63;
  return (int64_t)sum;
}

COMMON_BINARY(v_mul_lo_u32, U32, (a * b));
CHUNKWISE(v_mul_hi_u32, U32, U32, U32, NONE, 0, multiply_high);
VECTOR(v_mul_hi_i32, U32, I32, I32, NONE, 0, signed_high_product(a, b));
BINARY(v_mul_u32_u24, U32, low_bits(a, 24) * low_bits(b, 24));
BINARY(v_mul_i32_i24, U32, (uint32_t)sign_extended(a, 24) * sign_extended(b, 24));
BINARY(v_mul_hi_u32_u24, U32, high_product(low_bits(a, 24), low_bits(b, 24)));
BINARY(v_mul_hi_i32_i24, U32, signed_high_product(sign_extended(a, 24), sign_extended(b, 24)));
TERNARY(v_mad_u32_u24, U32, low_bits(a, 24) * low_bits(b, 24) + c);
TERNARY(v_mad_i32_i24, U32, (uint32_t)sign_extended(a, 24) * sign_extended(b, 24) + c);
TERNARY(v_mad_u32_u24_clamp, U32, LESSER((uint64_t)low_bits(a, 24) * low_bits(b, 24) + c, UINT32_MAX));
TERNARY(v_mad_i32_i24_clamp, I32,
        CLAMPED((int64_t)sign_extended(a, 24) * sign_extended(b, 24) + c, INT32_MIN, INT32_MAX));
VECTOR_ALIAS(v_mul_u32_u24_clamp, v_mad_u32_u24_clamp, U32, U32, U32, NONE, 0);
VECTOR_ALIAS(v_mul_i32_i24_clamp, v_mad_i32_i24_clamp, I32, I32, I32, NONE, 0);
VECTOR(v_mad_u32_u16, U32, U16, U16, U32, 0, (a * b) + c);
VECTOR(v_mad_i32_i16, U32, I16, I16, U32, 0, (a * b) + c);
CHUNKWISE(v_mad_u64_u32, U64, U32, U32, U64, FLAG_OUT, multiply_and_add);
VECTOR(v_mad_i64_i32, I64, I32, I32, I64, FLAG_OUT, signed_sum((int64_t)a *b, c, &flag));

#define ORDER(suffix, T, flags)                                          \
  BINARY(v_min_##suffix, T, LESSER(a, b));                               \
  BINARY(v_max_##suffix, T, GREATER(a, b));                              \
  VECTOR(v_min3_##suffix, T, T, T, T, flags, LESSER(LESSER(a, b), c));   \
  VECTOR(v_max3_##suffix, T, T, T, T, flags, GREATER(GREATER(a, b), c)); \
  VECTOR(v_med3_##suffix, T, T, T, T, flags, GREATER(LESSER(a, b), LESSER(GREATER(a, b), c)))
#define BOUNDED(suffix, T)                                 \
  TERNARY(v_maxmin_##suffix, T, LESSER(GREATER(a, b), c)); \
  TERNARY(v_minmax_##suffix, T, GREATER(LESSER(a, b), c))
ORDER(u32, U32, 0);
ORDER(i32, I32, 0);
BOUNDED(u32, U32);
BOUNDED(i32, I32);
ORDER(u16, U16, KEEPS_HALF);
ORDER(i16, I16, KEEPS_HALF);

UNARY(v_cvt_i32_i16, I32, I16, a);
UNARY(v_cvt_u32_u16, U32, U16, a);
BINARY(v_add_u16, U16, a + b);
BINARY(v_sub_u16, U16, a - b);
BINARY(v_mul_lo_u16, U16, (a * b));
VECTOR(v_mad_u16, U16, U16, U16, U16, KEEPS_HALF, (a * b) + c);
VECTOR_ALIAS(v_subrev_u16, v_sub_u16, U16, U16, U16, NONE, SWAPPED);
VECTOR_ALIAS(v_add_i16, v_add_u16, I16, I16, I16, NONE, KEEPS_HALF);
VECTOR_ALIAS(v_sub_i16, v_sub_u16, I16, I16, I16, NONE, KEEPS_HALF);
VECTOR_ALIAS(v_mad_i16, v_mad_u16, I16, I16, I16, I16, KEEPS_HALF);
VECTOR_ALIAS(v_mad_legacy_u16, v_mad_u16, U16, U16, U16, U16, 0);
VECTOR_ALIAS(v_mad_legacy_i16, v_mad_u16, I16, I16, I16, I16, 0);

BINARY(v_add_u16_clamp, U16, LESSER(a + b, UINT16_MAX));
BINARY(v_sub_u16_clamp, U16, a - LESSER(a, b));
VECTOR_ALIAS(v_subrev_u16_clamp, v_sub_u16_clamp, U16, U16, U16, NONE, 0);
TERNARY(v_mad_u16_clamp, U16, LESSER((a * b) + c, UINT16_MAX));
BINARY(v_add_i16_clamp, I16, CLAMPED(a + b, INT16_MIN, INT16_MAX));
BINARY(v_sub_i16_clamp, I16, CLAMPED(a - b, INT16_MIN, INT16_MAX));
TERNARY(v_mad_i16_clamp, I16, CLAMPED((a * b) + c, INT16_MIN, INT16_MAX));
