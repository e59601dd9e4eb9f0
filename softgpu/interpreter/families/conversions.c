// Conversions between the types of numbers, and into packed forms.
#include "reals.h"

// Conversions to integers saturate, and make 0 of a NaN.
ALWAYS_INLINE int32_t bounded(float value, float low, float high) {
  return (int32_t)(value > low ? LESSER(value, high) : isnan(value) ? 0 : low);
}

ALWAYS_INLINE int32_t float_to_i32(float value) {
  return value >= 0x1p31F ? INT32_MAX : bounded(value, -0x1p31F, 0x1.fffffep30F);
}

ALWAYS_INLINE int32_t double_to_i32(double value) {
  return (int32_t)(value > INT32_MIN ? LESSER(value, INT32_MAX) : isnan(value) ? 0 : INT32_MIN);
}

ALWAYS_INLINE uint32_t double_to_u32(double value) {
  return (uint32_t)(int32_t)(trunc(value > 0 ? LESSER(value, UINT32_MAX) : 0) - 0x1p31) ^ 1U << 31;
}

UNARY(v_cvt_i32_f32, I32, F32, float_to_i32(a));
UNARY(v_cvt_u32_f32, U32, F32, double_to_u32(a));
UNARY(v_cvt_i32_f64, I32, F64, double_to_i32(a));
UNARY(v_cvt_u32_f64, U32, F64, double_to_u32(a));
UNARY(v_cvt_i16_f16, I16, F16, bounded(a, INT16_MIN, INT16_MAX));
UNARY(v_cvt_u16_f16, U16, F16, bounded(a, 0, UINT16_MAX));
UNARY(v_cvt_flr_i32_f32, I32, F32, float_to_i32(floorf(a)));
UNARY(v_cvt_rpi_i32_f32, I32, F32, double_to_i32(floor(a + 0.5)));

UNARY(v_cvt_f32_i32, F32, I32, (float)a);
UNARY(v_cvt_f32_u32, F32, U32, (float)a);
UNARY(v_cvt_f64_i32, F64, I32, a);
UNARY(v_cvt_f64_u32, F64, U32, a);
UNARY(v_cvt_f16_i16, F16, I16, (float)a);
UNARY(v_cvt_f16_u16, F16, U16, (float)(int32_t)a);
UNARY(v_cvt_off_f32_i4, F32, U32, (float)sign_extended(a, 4) / 16);
// These two run in the mode for doubles.
UNARY(v_cvt_f64_f32, F64, F32, mode & 1 << MODE_DENORMAL_SHIFT ? a : flushed(a));
UNARY(v_cvt_f32_f64, F32, F64, mode & 2 << MODE_DENORMAL_SHIFT ? (float)a : flushed((float)a));
UNARY(v_cvt_f32_f16, F32, F16, a);
VECTOR_ALIAS(v_cvt_f16_f32, v_cvt_f32_f16, F16, F32, NONE, NONE, 0);

#define FROM_BYTE(n) UNARY(v_cvt_f32_ubyte##n, F32, I32, (float)(a >> 8 * (n)&0xff))
FROM_BYTE(0);
FROM_BYTE(1);
FROM_BYTE(2);
FROM_BYTE(3);

ALWAYS_INLINE uint32_t packed(uint32_t low, uint32_t high) {
  return (low & 0xffff) | high << 16;
}

static int32_t normalized(float value, float low, double scale) {
  return (int32_t)roundeven((isnan(value) ? 0 : CLAMPED(value, low, 1)) * scale);
}

#define NORMALIZED(suffix, low, scale)                                                            \
  VECTOR(v_cvt_pknorm_##suffix##_f32, U32, F32, F32, NONE, 0,                                     \
         packed(normalized(a, low, scale), normalized(b, low, scale)));                           \
  VECTOR_ALIAS(v_cvt_pknorm_##suffix##_f16, v_cvt_pknorm_##suffix##_f32, U32, F16, F16, NONE, 0); \
  VECTOR_ALIAS(v_cvt_norm_##suffix##_f16, v_cvt_pknorm_##suffix##_f32, U16, F16, NONE, NONE, 0)
NORMALIZED(i16, -1, INT16_MAX);
NORMALIZED(u16, 0, UINT16_MAX);

VECTOR(v_pack_b32_f16, U32, F16_BITS, F16_BITS, NONE, 0, packed(a, b));
VECTOR(v_cvt_pkrtz_f16_f32, U32, F32, F32, NONE, 0,
       packed(float_to_half(a, TOWARD_ZERO), float_to_half(b, TOWARD_ZERO)));
VECTOR(v_cvt_pk_i16_f32, U32, F32, F32, NONE, 0,
       packed(bounded(a, INT16_MIN, INT16_MAX), bounded(b, INT16_MIN, INT16_MAX)));
VECTOR(v_cvt_pk_u16_f32, U32, F32, F32, NONE, 0,
       packed(bounded(a, 0, UINT16_MAX), bounded(b, 0, UINT16_MAX)));
BINARY(v_cvt_pk_u16_u32, U32, packed(LESSER(a, UINT16_MAX), LESSER(b, UINT16_MAX)));
VECTOR(v_cvt_pk_i16_i32, U32, I32, I32, NONE, 0,
       packed(CLAMPED(a, INT16_MIN, INT16_MAX), CLAMPED(b, INT16_MIN, INT16_MAX)));
VECTOR(v_cvt_pk_u8_f32, U32, F32, U32, U32, 0,
       (c & ~(0xffU << b % 4 * 8)) | (uint32_t)bounded(roundevenf(a), 0, 255) << b % 4 * 8);
UNARY(v_sat_pk_u8_i16, U16, I32, CLAMPED(sign_extended(a, 16), 0, 255) | CLAMPED(a >> 16, 0, 255) << 8);

// What is too large becomes the NaN.
static uint32_t to_byte_float(float value, int fraction_width, bool to_nearest) {
  const int bias = byte_float_bias(fraction_width), exponent = GREATER(exponent_f32(value) - 127, 1 - bias);
  if (!isfinite(value))
    return BYTE_FLOAT_NAN;
  const double units = fabsf(value) * power_of_two(fraction_width - exponent);
  const uint32_t magnitude =
      ((exponent + bias - 1) << fraction_width) + (uint32_t)(to_nearest ? roundeven(units) : units);
  return magnitude > 0x7f ? BYTE_FLOAT_NAN : magnitude && value < 0 ? magnitude | 0x80 : magnitude;
}

// Stochastic rounding adds random bits below those that are kept, and cuts them off.
static uint32_t to_byte_float_at_random(float value, uint32_t random, int fraction_width) {
  const float raised = as_float(float_bits(value) + (random >> (9 + fraction_width)));
  return to_byte_float(isfinite(value) ? raised : value, fraction_width, false);
}

// The upper two bits of op_sel say which byte of the destination is replaced.
static bool translate_to_byte(struct translation *translation, const struct opcode *opcode) {
  struct operand *result = &translation->instruction.operands[0];
  const unsigned destination = rows_operand(translation, 0, 1),
                 byte = take_op_sel(&translation->instruction) >> 2;
  result->first = temporary_rows(translation, 1);
  const bool built = translate_vector(translation, opcode);
  emit_field(translation, destination, row_source(result->first), 8 * byte, 8);
  return built;
}

#define BYTE_FLOATS(name, width)                                                                             \
  UNARY(v_cvt_f32_##name, F32, U32, from_byte_float(a, width));                                              \
  UNARY(                                                                                                     \
      v_cvt_pk_f32_##name, HALVES, U32,                                                                      \
      ((struct halves){float_bits(from_byte_float(a, width)), float_bits(from_byte_float(a >> 8, width))})); \
  VECTOR(v_cvt_pk_##name##_f32, U16, F32, F32, NONE, KEEPS_HALF,                                             \
         to_byte_float(a, width, true) | to_byte_float(b, width, true) << 8);                                \
  VECTOR(name##_at_random, U32, F32, U32, NONE, 0, to_byte_float_at_random(a, b, width));                    \
  OPCODE("v_cvt_sr_" #name "_f32", U32, {F32, U32}, translate_to_byte, .run = run_##name##_at_random)
BYTE_FLOATS(fp8, FP8_FRACTION_WIDTH);
BYTE_FLOATS(bf8, BF8_FRACTION_WIDTH);

static bool keeps_half_denormals(const struct wave *wave) {
  return (wave->mode >> (MODE_DENORMAL_SHIFT + MODE_WIDE_SHIFT) & 3) == 3;
}

static enum stop refuse_mode(struct wave *wave, const struct step *step) {
  return wave_fault(wave, step, KERNEL_FAULT_NOT_BUILT, "flushes denormal halves, which is not built");
}

// The parameter is 0 or 16, for the low or the high half.
#ifdef __AVX2__
ALWAYS_INLINE struct chunk_pair widen(struct operands *x) {
  return low_only((chunk_t)_mm256_cvtph_ps(packed_shorts(x->a.low >> x->parameter & 0xffff)));
}

ALWAYS_INLINE struct chunk_pair narrow(struct operands *x) {
  __m128i halves = _mm256_cvtps_ph((__m256)x->a.low, _MM_FROUND_CUR_DIRECTION);
  return low_only((chunk_t)_mm256_cvtepu16_epi32(halves));
}
#else
COMPUTATION(widen, F32, U32, NONE, NONE, half_to_float(a >> parameter) * opaque_one)
COMPUTATION(narrow, U32, F32, NONE, NONE, float_to_half(a, mode >> (MODE_ROUND_SHIFT + MODE_WIDE_SHIFT) & 3))
#endif

#define HALF_CONVERSION(name, compute)                                                         \
  static enum stop name(struct wave *wave, const struct step *step) {                          \
    return LIKELY(keeps_half_denormals(wave)) ? compute_lanes(wave, step, compute, 1, 0, true) \
                                              : refuse_mode(wave, step);                       \
  }                                                                                            \
  HANDLER(name)
HALF_CONVERSION(widen_half, widen);
HALF_CONVERSION(narrow_to_half, narrow);
