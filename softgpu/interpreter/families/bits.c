// Vector moves, logic, shifts and bit fields.
#include "shuffles.h"
#include "vector.h"

COMMON(v_accvgpr_mov_b32, U32, U32, NONE, NONE, a);
VECTOR_ALIAS(v_accvgpr_read_b32, v_accvgpr_mov_b32, U32, U32, NONE, NONE, 0);
VECTOR_ALIAS(v_accvgpr_write_b32, v_accvgpr_mov_b32, U32, U32, NONE, NONE, 0);

static bool translate_move(struct translation *translation, const struct opcode *opcode) {
  if (!has_dpp(&translation->instruction) || translation->indexed ||
      translation->instruction.operands[1].negated || translation->instruction.operands[1].absolute)
    return translate_vector(translation, opcode);
  emit_dpp_move(translation);
  return true;
}
OPCODE("v_mov_b32", U32, {U32}, translate_move, run_v_accvgpr_mov_b32,
       .variants = run_v_accvgpr_mov_b32_forms);

UNARY(v_mov_b64, HALVES, HALVES, a);
VECTOR_ALIAS(v_mov_b16, v_accvgpr_mov_b32, U16, U16, NONE, NONE, 0);

static bool translate_swap(struct translation *translation, const struct opcode *opcode) {
  (void)opcode;
  unsigned first = rows_operand(translation, 0, 1), second = rows_operand(translation, 1, 1);
  unsigned saved = emit_saved(translation, first, first);
  emit_copy(translation, first, row_source(second));
  emit_copy(translation, second, row_source(saved));
  return !translation->indexed;
}
OPCODE("v_swap_b32", .translate = translate_swap);

// It has only a short encoding, in which the top bit of a register's number picks the high half.
static bool translate_swap_of_halves(struct translation *translation, const struct opcode *opcode) {
  (void)opcode;
  unsigned rows[2], shifts[2];
  struct source values[2];
  for (unsigned i = 0; i < 2; i++) {
    const unsigned number = rows_operand(translation, i, 1) - ROW_V0;
    rows[i] = ROW_V0 + number % 128;
    shifts[i] = number & 128 ? 16 : 0;
    values[i] =
        emit_value(translation, "v_lshrrev_b32", constant_source(shifts[i]), row_source(rows[i]), NO_SOURCE);
  }
  for (unsigned i = 0; i < 2; i++)
    emit_field(translation, rows[i], values[!i], shifts[i], 16);
  return true;
}
OPCODE("v_swap_b16", .translate = translate_swap_of_halves);

ALWAYS_INLINE struct chunk_pair choose(struct operands *x) {
  return low_only(chunk_select(x->flag, x->b.low, x->a.low));
}
COMMON_CHUNKWISE(v_cndmask_b32, U32, U32, U32, NONE, FLAG_IN, choose);
VECTOR_ALIAS(v_cndmask_b16, v_cndmask_b32, U16, F16_BITS, F16_BITS, NONE, FLAG_IN);

UNARY(v_not_b32, U32, U32, ~a);
COMMON_BINARY(v_and_b32, U32, (a & b));
COMMON_BINARY(v_or_b32, U32, a | b);
COMMON_BINARY(v_xor_b32, U32, a ^ b);
BINARY(v_xnor_b32, U32, ~(a ^ b));
VECTOR_ALIAS(v_not_b16, v_not_b32, U16, U16, NONE, NONE, 0);
VECTOR_ALIAS(v_and_b16, v_and_b32, U16, U16, U16, NONE, 0);
VECTOR_ALIAS(v_or_b16, v_or_b32, U16, U16, U16, NONE, 0);
VECTOR_ALIAS(v_xor_b16, v_xor_b32, U16, U16, U16, NONE, 0);
TERNARY(v_or3_b32, U32, a | b | c);
TERNARY(v_xor3_b32, U32, a ^ b ^ c);
TERNARY(v_and_or_b32, U32, (a & b) | c);
COMMON_TERNARY(v_lshl_or_b32, U32, a << b % 32 | c);
TERNARY(v_bfi_b32, U32, (a & b) | (~a & c));
BINARY(and_b64, HALVES, ((struct halves){a.low & b.low, a.high &b.high}));

COMMON_BINARY(v_lshlrev_b32, U32, b << a % 32);
COMMON_BINARY(v_lshrrev_b32, U32, b >> a % 32);
COMMON(v_ashrrev_i32, I32, U32, I32, NONE, b >> a % 32);
BINARY(v_lshlrev_b16, U16, b << a % 16);
BINARY(v_lshrrev_b16, U16, b >> a % 16);
VECTOR(v_ashrrev_i16, I16, U16, I16, NONE, 0, b >> a % 16);

// The low half of a pair that is shifted right by less than 32.
ALWAYS_INLINE uint32_t funnel(uint32_t high, uint32_t low, uint32_t count) {
  return low >> count | high << 1 << (31 - count);
}

ALWAYS_INLINE struct halves shifted_left(struct halves value, uint32_t count) {
  uint32_t low = value.low << count % 32,
           high = value.high << count % 32 | value.low >> 1 >> (31 - count % 32);
  return (struct halves){count & 32 ? 0 : low, count & 32 ? low : high};
}

// The fill is what enters from the left: zeros or ones.
ALWAYS_INLINE struct halves shifted_right(struct halves value, uint32_t count, uint32_t fill) {
  uint32_t low = funnel(value.high, value.low, count % 32), high = funnel(fill, value.high, count % 32);
  return (struct halves){count & 32 ? high : low, count & 32 ? fill : high};
}

COMMON(v_lshlrev_b64, HALVES, U32, HALVES, NONE, shifted_left(b, a));
VECTOR(v_lshrrev_b64, HALVES, U32, HALVES, NONE, 0, shifted_right(b, a, 0));
COMPUTATION(shift_signed, HALVES, U32, HALVES, NONE, shifted_right(b, a, (int32_t)b.high >> 31))
CHUNKWISE(v_ashrrev_i64, I64, U32, I64, NONE, 0, shift_signed);
VECTOR(v_alignbit_b32, U32, U32, U32, U16, 0, funnel(a, b, c % 32));
VECTOR(v_alignbyte_b32, U32, U32, U32, U16, 0, funnel(a, b, c % 4 * 8));

// The hardware takes a count above 4 for 0.
ALWAYS_INLINE struct halves shifted_and_added(struct halves value, uint32_t count, struct halves addend) {
  count = count % 8 > 4 ? 0 : count % 8;
  const uint32_t low = (value.low << count) + addend.low;
  return (struct halves){low, (value.high << count | value.low >> 1 >> (31 - count)) + addend.high +
                                  (low < addend.low)};
}
COMMON(v_lshl_add_u64, HALVES, HALVES, U32, HALVES, shifted_and_added(a, b, c));

COMMON_TERNARY(v_bfe_u32, U32, low_bits(a >> b % 32, c % 32));
VECTOR(v_bfe_i32, I32, I32, U32, U32, 0,
       c % 32 ? (int32_t)((uint32_t)(a >> b % 32) << -c % 32) >> -c % 32 : 0);
BINARY(v_bfm_b32, U32, low_bits(UINT32_MAX, a % 32) << b % 32);

// For SDWA and halves of registers. A field is read by shifting it left by b, and then right by c.
TERNARY(unsigned_field, U32, a << b % 32 >> c % 32);
VECTOR(signed_field, I32, U32, U32, U32, 0, (int32_t)(a << b % 32) >> c % 32);
TERNARY(insert_field, U32, (a << parameter & b) | (c & ~b));

ALWAYS_INLINE uint32_t permuted_byte(uint32_t high, uint32_t low, uint32_t selector) {
  uint32_t byte = (selector & 4 ? high : low) >> selector % 4 * 8;
  uint32_t sign = -((selector & 2 ? high : low) >> (selector % 2 * 16 + 15) & 1);
  return (selector < 8 ? byte : selector < 12 ? sign : selector == 12 ? 0 : 0xff) & 0xff;
}

#define PERMUTED(n) (permuted_byte(a, b, c >> (n)&0xff) << (n))
TERNARY(v_perm_b32, U32, PERMUTED(0) | PERMUTED(8) | PERMUTED(16) | PERMUTED(24));

UNARY(v_bfrev_b32, U32, U32, reversed_bits(a));

ALWAYS_INLINE chunk_t count_ones(chunk_t value) {
#ifdef __AVX2__
  const __m256i in_nibble =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  __m256i bytes = _mm256_add_epi8(_mm256_shuffle_epi8(in_nibble, (__m256i)(value & 0x0f0f0f0f)),
                                  _mm256_shuffle_epi8(in_nibble, (__m256i)(value >> 4 & 0x0f0f0f0f)));
  return (chunk_t)_mm256_madd_epi16(_mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1)), _mm256_set1_epi16(1));
#else
  value -= value >> 1 & 0x55555555;
  value = (value & 0x33333333) + (value >> 2 & 0x33333333);
  return ((value + (value >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
#endif
}

// These two give all ones for zero.
ALWAYS_INLINE chunk_t trailing_zeros(chunk_t value) {
  return count_ones(~value & (value - 1)) | (chunk_t)(value == 0);
}

ALWAYS_INLINE chunk_t leading_zeros(chunk_t value) {
  chunk_t smeared = value;
  for (int shift = 1; shift < 32; shift *= 2)
    smeared |= smeared >> shift;
  return count_ones(~smeared) | (chunk_t)(value == 0);
}

#define LOWER_LANES(n) (LANE_BIT(n) - 1)
#define NO_LANES(n) 0
#define EVERY_LANE(n) UINT32_MAX
static const _Alignas(32) row_t lower_lanes[2] = {
    {THIRTY_TWO_FROM(0, LOWER_LANES), THIRTY_TWO_FROM(0, EVERY_LANE)},
    {THIRTY_TWO_FROM(0, NO_LANES), THIRTY_TWO_FROM(0, LOWER_LANES)}};

#define COUNTING(kind, name, B, expression)                              \
  ALWAYS_INLINE struct chunk_pair count_##name(struct operands *x) {     \
    const chunk_t a = x->a.low;                                          \
    return low_only((expression) + ((B) == NONE ? splat(0) : x->b.low)); \
  }                                                                      \
  kind(name, U32, U32, B, NONE, 0, count_##name)
COUNTING(CHUNKWISE, v_bcnt_u32_b32, U32, count_ones(a));
COUNTING(COMMON_CHUNKWISE, v_mbcnt_lo_u32_b32, U32, count_ones(a &chunks_of(lower_lanes[0])[x->chunk]));
COUNTING(COMMON_CHUNKWISE, v_mbcnt_hi_u32_b32, U32, count_ones(a &chunks_of(lower_lanes[1])[x->chunk]));
COUNTING(CHUNKWISE, v_ffbl_b32, NONE, trailing_zeros(a));
COUNTING(CHUNKWISE, v_ffbh_u32, NONE, leading_zeros(a));
COUNTING(CHUNKWISE, v_ffbh_i32, NONE, leading_zeros(a ^ (chunk_t)((signed_chunk_t)a >> 31)));
