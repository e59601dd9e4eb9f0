// Handlers of vector arithmetic, made from what they do to one chunk of lanes, or from the expression for one
// lane.
#pragma once

#include "../numbers.h"
#include "chunks.h"
#include "modifiers.h"

// The high half is used only by types of 64 bits.
struct chunk_pair {
  chunk_t low, high;
};

// gcc 8 does not take every expression of this type as an initialiser, but it does take a parameter.
ALWAYS_INLINE struct chunk_pair pair_of(chunk_t low, chunk_t high) {
  return (struct chunk_pair){low, high};
}

ALWAYS_INLINE struct chunk_pair low_only(chunk_t low) {
  return pair_of(low, splat(0));
}

struct operands {
  struct chunk_pair a, b, c;
  chunk_t flag; // comes in as 0 or all ones; goes out as the sign bit
  uint32_t chunk, parameter, mode;
};

typedef struct chunk_pair computation(struct operands *x);

struct chunk_source {
  bool has_row;
  const chunk_t *row;
  struct chunk_pair uniform;
};

// A source that is known to have no row, or nothing else, costs less.
ALWAYS_INLINE struct chunk_source chunk_source(const struct wave *wave, const struct source *source,
                                               bool has_row, bool has_uniform) {
  const char *scalars = (const char *)&wave->scalars[source->scalar];
  const char *constant = (const char *)source + offsetof(struct source, constant);
  struct chunk_source read = {has_row, chunks_of(row_at(wave, source->row)), low_only(splat(0))};
  if (has_uniform)
    read.uniform = pair_of(splat_from(scalars) ^ splat_from(constant),
                           splat_from(scalars + 4) ^ splat_from(constant + 4));
  return read;
}

ALWAYS_INLINE struct chunk_pair read_chunk(const struct chunk_source *source, size_t chunk) {
  if (!source->has_row)
    return source->uniform;
  return pair_of(source->row[chunk] ^ source->uniform.low,
                 source->row[chunk + CHUNKS] ^ source->uniform.high);
}

ALWAYS_INLINE enum stop compute_chunks(struct wave *wave, const struct step *step, computation *compute,
                                       unsigned rows, unsigned traits, bool wide, uint64_t active,
                                       enum form form) {
  const struct chunk_source a = chunk_source(wave, &step->sources[0], form != UNIFORM_AND_ROW,
                                             form == UNIFORM_AND_ROW || form == ANY_FORM),
                            b = chunk_source(wave, &step->sources[1], form != ROW_AND_UNIFORM,
                                             form >= ROW_AND_UNIFORM),
                            c = chunk_source(wave, &step->sources[2], true, true);
  const uint64_t flags_in = traits & FLAG_IN ? scalar_pair(wave, step->flag_in) : 0;
  const uint32_t parameter = step->parameter, mode = wave->mode;
  chunk_t *out = chunks_of(row_at(wave, step->destination));
  struct signs flags_out = {0};
  switch_mode(wave, wide, wave->wide_mxcsr);
  FOR_EACH_CHUNK_OF(wave, active, i) {
    const chunk_t flag = !(traits & FLAG_IN)    ? splat(0)
                         : IS_ALL_LANES(active) ? chunk_mask(flags_in, i)
                                                : lanes_of_chunk(flags_in, i);
    struct operands x = {read_chunk(&a, i), read_chunk(&b, i), read_chunk(&c, i), flag, i, parameter, mode};
    struct chunk_pair result = compute(&x);
    if (rows >= 1)
      write_chunk(&out[i], result.low, active, i);
    if (rows == 2)
      write_chunk(&out[i + CHUNKS], result.high, active, i);
    add_signs(&flags_out, x.flag, active, i);
  }
  switch_mode(wave, wide, wave->mxcsr);
  if (traits & FLAG_OUT)
    set_lane_mask(wave, step->flag_out, (flags_out.lanes ^ (uint64_t)(int64_t)step->inverted) & active);
  return next_step(wave, step);
}

ALWAYS_INLINE enum stop compute_lanes(struct wave *wave, const struct step *step, computation *compute,
                                      unsigned rows, unsigned traits, bool wide) {
  if (LIKELY(is_whole(wave, active_lanes(wave))))
    return compute_chunks(wave, step, compute, rows, traits, wide, ALL_LANES, ANY_FORM);
  return compute_chunks(wave, step, compute, rows, traits, wide, active_lanes(wave), ANY_FORM);
}

// A row that uses another's handler.
#define VECTOR_ALIAS(name, original, D, A, B, C, flags) \
  OPCODE(#name, D, {A, B, C}, translate_vector, .run = run_##original, .traits = (flags))

#define HANDLER_OF_LANES(name, D, A, flags, compute)                                        \
  static enum stop name(struct wave *wave, const struct step *step) {                       \
    return compute_lanes(wave, step, compute, rows_of(D), flags, (D) == F64 || (A) == F64); \
  }

#define CHUNKWISE(name, D, A, B, C, flags, compute)  \
  HANDLER_OF_LANES(run_##name, D, A, flags, compute) \
  VECTOR_ALIAS(name, name, D, A, B, C, flags)

// The handlers of each form, in a table. They leave all but whole waves to the general one.
#define HANDLER_OF_FORM(name, form, D, flags, compute)                                     \
  static enum stop name##_##form(struct wave *wave, const struct step *step) {             \
    if (UNLIKELY(!is_whole(wave, active_lanes(wave))))                                     \
      return name(wave, step);                                                             \
    return compute_chunks(wave, step, compute, rows_of(D), flags, false, ALL_LANES, form); \
  }
#define HANDLERS_OF_FORMS(name, D, flags, compute)                                                           \
  __attribute__((noinline))                                                                                  \
  HANDLER_OF_LANES(name, D, NONE, flags, compute) HANDLER_OF_FORM(name, TWO_ROWS, D, flags, compute)         \
      HANDLER_OF_FORM(name, UNIFORM_AND_ROW, D, flags, compute)                                              \
          HANDLER_OF_FORM(name, ROW_AND_UNIFORM, D, flags, compute) static handler *const name##_forms[] = { \
              name##_TWO_ROWS, name##_UNIFORM_AND_ROW, name##_ROW_AND_UNIFORM, name}

// For the instructions that kernels spend most of their time in, other than those on doubles.
#define COMMON_CHUNKWISE(name, D, A, B, C, flags, compute) \
  HANDLERS_OF_FORMS(run_##name, D, flags, compute);        \
  OPCODE(#name, D, {A, B, C}, translate_vector, run_##name, run_##name##_forms, .traits = (flags))

// Two 32-bit halves, which need no shuffling where a 64-bit value would.
struct halves {
  uint32_t low, high;
};

// A chunk as an array, over which the compiler vectorizes a loop.
union lanes {
  chunk_t chunks[2];
  uint32_t words[2][CHUNK_LANES];
  uint64_t pairs[CHUNK_LANES];
};

ALWAYS_INLINE bool is_joined(enum type type) {
  return type == U64 || type == I64 || type == F64;
}

// Joining halves is cheapest if it may reorder the lanes. Where it does, the other values follow suit.
ALWAYS_INLINE union lanes to_lanes(struct chunk_pair value, enum type type, bool reordered) {
  if (is_joined(type))
    return (union lanes){{joined_first(value.low, value.high), joined_second(value.low, value.high)}};
  return (union lanes){{reordered ? in_joined_order(value.low) : value.low, value.high}};
}

ALWAYS_INLINE struct chunk_pair from_lanes(const union lanes *lanes, enum type type, bool reordered) {
  const chunk_t first = lanes->chunks[0], second = lanes->chunks[1];
  if (is_joined(type))
    return pair_of(low_halves(first, second), high_halves(first, second));
  return pair_of(reordered ? in_joined_order(first) : first, second);
}

// A type's value in C, how a lane's is read, and how it is written.
#define VALUE_TYPE(type, c_type, read, write)                                    \
  typedef c_type type##_value;                                                   \
  ALWAYS_INLINE c_type get_##type(__attribute__((unused)) const union lanes *in, \
                                  __attribute__((unused)) int i) {               \
    return read;                                                                 \
  }                                                                              \
  ALWAYS_INLINE void put_##type(union lanes *out, int i, c_type value) {         \
    (write);                                                                     \
  }

VALUE_TYPE(NONE, uint32_t, 0, out->words[0][i] = value)
VALUE_TYPE(U16, uint32_t, in->words[0][i] & 0xffff, out->words[0][i] = value & 0xffff)
VALUE_TYPE(I16, int32_t, sign_extended(in->words[0][i], 16), out->words[0][i] = value & 0xffff)
VALUE_TYPE(F16, float, as_float(in->words[0][i]), out->words[0][i] = float_bits(value))
VALUE_TYPE(F16_BITS, uint32_t, in->words[0][i], out->words[0][i] = value)
VALUE_TYPE(U32, uint32_t, in->words[0][i], out->words[0][i] = value)
VALUE_TYPE(I32, int32_t, (int32_t)in->words[0][i], out->words[0][i] = value)
VALUE_TYPE(F32, float, as_float(in->words[0][i]), out->words[0][i] = float_bits(value))
VALUE_TYPE(U64, uint64_t, in->pairs[i], out->pairs[i] = value)
VALUE_TYPE(I64, int64_t, (int64_t)in->pairs[i], out->pairs[i] = value)
VALUE_TYPE(F64, double, as_double(in->pairs[i]), out->pairs[i] = double_bits(value))
VALUE_TYPE(HALVES, struct halves, ((struct halves){in->words[0][i], in->words[1][i]}),
           (out->words[0][i] = value.low, out->words[1][i] = value.high))

// The expression has the sources a, b and c, `parameter`, `mode`, and `flag`, which it may set: 0 or 1.
// Unrolled, the loop would be hidden from the vectorizer.
#define COMPUTATION(name, D, A, B, C, expression)                                                  \
  ALWAYS_INLINE struct chunk_pair name(struct operands *x) {                                       \
    const bool reordered = is_joined(D) || is_joined(A);                                           \
    const union lanes first = to_lanes(x->a, A, reordered), second = to_lanes(x->b, B, reordered), \
                      third = to_lanes(x->c, C, reordered);                                        \
    union lanes out = {0}, flags = to_lanes(pair_of(x->flag, x->flag), U32, reordered);            \
    __attribute__((unused)) const uint32_t parameter = x->parameter, mode = x->mode;               \
    _Pragma("GCC unroll 1") for (int i = 0; i < CHUNK_LANES; i++) {                                \
      __attribute__((unused)) const A##_value a = get_##A(&first, i);                              \
      __attribute__((unused)) const B##_value b = get_##B(&second, i);                             \
      __attribute__((unused)) const C##_value c = get_##C(&third, i);                              \
      uint32_t flag = flags.words[0][i] >> 31;                                                     \
      put_##D(&out, i, expression);                                                                \
      flags.words[0][i] = -flag;                                                                   \
    }                                                                                              \
    x->flag = from_lanes(&flags, U32, reordered).low;                                              \
    return from_lanes(&out, D, reordered);                                                         \
  }

#define VECTOR(name, D, A, B, C, flags, expression)   \
  COMPUTATION(compute_##name, D, A, B, C, expression) \
  CHUNKWISE(name, D, A, B, C, flags, compute_##name)

#define UNARY(name, D, A, expression) VECTOR(name, D, A, NONE, NONE, 0, expression)
#define BINARY(name, T, expression) VECTOR(name, T, T, T, NONE, 0, expression)
#define TERNARY(name, T, expression) VECTOR(name, T, T, T, T, 0, expression)

#define COMMON(name, D, A, B, C, expression)          \
  COMPUTATION(compute_##name, D, A, B, C, expression) \
  COMMON_CHUNKWISE(name, D, A, B, C, 0, compute_##name)
#define COMMON_BINARY(name, T, expression) COMMON(name, T, T, T, NONE, expression)
#define COMMON_TERNARY(name, T, expression) COMMON(name, T, T, T, T, expression)
