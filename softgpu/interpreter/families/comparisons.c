// Vector comparisons. A few handlers serve all conditions, with their sources swapped or their answer
// inverted.
#include "vector.h"

#define TEST(name, A, B, condition) VECTOR(name, NONE, A, B, NONE, FLAG_OUT, flag = (condition))

#define INTEGER_TESTS(suffix, T)    \
  TEST(less_##suffix, T, T, a < b); \
  TEST(equal_##suffix, T, T, a == b)
INTEGER_TESTS(u16, U16);
INTEGER_TESTS(i16, I16);
INTEGER_TESTS(u32, U32);
INTEGER_TESTS(i32, I32);

TEST(equal_u64, HALVES, HALVES, ((a.low ^ b.low) | (a.high ^ b.high)) == 0);
TEST(less_u64, HALVES, HALVES, (a.high < b.high) | ((a.high == b.high) & (a.low < b.low)));
TEST(less_halves, HALVES, HALVES,
     ((int32_t)a.high < (int32_t)b.high) | ((a.high == b.high) & (a.low < b.low)));
VECTOR_ALIAS(equal_i64, equal_u64, NONE, I64, I64, NONE, FLAG_OUT);
VECTOR_ALIAS(less_i64, less_halves, NONE, I64, I64, NONE, FLAG_OUT);

typedef float floats __attribute__((vector_size(sizeof(chunk_t))));
typedef double doubles __attribute__((vector_size(sizeof(chunk_t))));

// The condition is on whole vectors, as the compiler takes long ways from 64-bit answers to 32-bit ones.
#define REAL_TEST(name, condition)                                                   \
  ALWAYS_INLINE struct chunk_pair name##_floats(struct operands *x) {                \
    const floats a = (floats)x->a.low, b = (floats)x->b.low;                         \
    x->flag = (chunk_t)(condition);                                                  \
    return x->a;                                                                     \
  }                                                                                  \
  ALWAYS_INLINE chunk_t name##_joined(doubles a, doubles b) {                        \
    return (chunk_t)(condition);                                                     \
  }                                                                                  \
  ALWAYS_INLINE struct chunk_pair name##_doubles(struct operands *x) {               \
    const union lanes a = to_lanes(x->a, F64, true), b = to_lanes(x->b, F64, true);  \
    x->flag = low_halves(name##_joined((doubles)a.chunks[0], (doubles)b.chunks[0]),  \
                         name##_joined((doubles)a.chunks[1], (doubles)b.chunks[1])); \
    return x->a;                                                                     \
  }                                                                                  \
  CHUNKWISE(name##_f32, NONE, F32, F32, NONE, FLAG_OUT, name##_floats);              \
  CHUNKWISE(name##_f64, NONE, F64, F64, NONE, FLAG_OUT, name##_doubles);             \
  VECTOR_ALIAS(name##_f16, name##_f32, NONE, F16, F16, NONE, FLAG_OUT)
REAL_TEST(less, a < b);
REAL_TEST(equal, a == b);
REAL_TEST(at_most, a <= b);
REAL_TEST(differs, (a < b) | (a > b));
REAL_TEST(unordered, ~((a <= b) | (a > b)));

// The value's upper bits are aligned with those of a word, and any others are or-ed into the lowest.
ALWAYS_INLINE uint32_t in_class(uint32_t bits, unsigned exponent_width, uint32_t classes) {
  uint32_t magnitude = bits & INT32_MAX, least_normal = 1U << (31 - exponent_width),
           infinity = (1U << 31) - least_normal;
  uint32_t rank = (magnitude != 0) + (magnitude >= least_normal) + (magnitude >= infinity);
  uint32_t nan = magnitude & least_normal / 2 ? 1 : 0;
  return classes >> (magnitude > infinity ? nan : bits >> 31 ? 5 - rank : 6 + rank) & 1;
}

TEST(class_f16, F16_BITS, U32, in_class(a << 16, 5, b));
TEST(class_f32, F32, U32, in_class(float_bits(a), 8, b));
TEST(class_f64, F64, U32, in_class(double_bits(a) >> 32 | ((uint32_t)double_bits(a) != 0), 11, b));

struct condition {
  char name[6], test[10]; // no test for a constant answer
  uint8_t traits;
};

static const struct condition integer_conditions[] = {{"lt", "less", 0},
                                                      {"gt", "less", SWAPPED},
                                                      {"ge", "less", INVERTED},
                                                      {"le", "less", SWAPPED | INVERTED},
                                                      {"eq", "equal", 0},
                                                      {"ne", "equal", INVERTED},
                                                      {"f", "", 0},
                                                      {"t", "", INVERTED}};

static const struct condition real_conditions[] = {{"lt", "less", 0},
                                                   {"nlt", "less", INVERTED},
                                                   {"gt", "less", SWAPPED},
                                                   {"ngt", "less", SWAPPED | INVERTED},
                                                   {"le", "at_most", 0},
                                                   {"nle", "at_most", INVERTED},
                                                   {"ge", "at_most", SWAPPED},
                                                   {"nge", "at_most", SWAPPED | INVERTED},
                                                   {"eq", "equal", 0},
                                                   {"neq", "equal", INVERTED},
                                                   {"lg", "differs", 0},
                                                   {"nlg", "differs", INVERTED},
                                                   {"u", "unordered", 0},
                                                   {"o", "unordered", INVERTED},
                                                   {"f", "", 0},
                                                   {"tru", "", INVERTED},
                                                   {"class", "class", 0}};

TEST(never, NONE, NONE, 0);

static bool translate_condition(struct translation *translation, const struct condition *condition,
                                const char *type) {
  const struct opcode *test = opcode_formatted("%s%s", *condition->test ? condition->test : "equal", type);
  if (!test)
    return false;
  struct opcode comparison = *test;
  comparison.traits |= condition->traits;
  if (!*condition->test)
    comparison.run = run_never;
  return translate_vector(translation, &comparison);
}

static bool translate_comparison(struct translation *translation, const struct opcode *opcode) {
  const char *name = translation->instruction.name + strlen(opcode->name) - 1, *type = strrchr(name, '_');
  bool real = type && type[1] == 'f';
  const struct condition *conditions = real ? real_conditions : integer_conditions;
  for (size_t i = 0; type && i < (real ? COUNT_OF(real_conditions) : COUNT_OF(integer_conditions)); i++)
    if (after_prefix(name, conditions[i].name) == type)
      return translate_condition(translation, &conditions[i], type);
  return false;
}
OPCODE("v_cmp_*", .translate = translate_comparison);

static bool translate_comparison_to_exec(struct translation *translation, const struct opcode *opcode) {
  bool built = translate_comparison(translation, opcode);
  emit_named(translation, "s_mov_b64", SCALAR_EXEC, scalar_source(scalars_operand(translation, 0, 2)),
             NO_SOURCE, NO_SOURCE);
  return built;
}
OPCODE("v_cmpx_*", .translate = translate_comparison_to_exec);
