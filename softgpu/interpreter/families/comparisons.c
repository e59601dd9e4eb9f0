// Vector comparisons. A few handlers serve all conditions, with their sources swapped or their answer
// inverted.
#include "vector.h"

#define CHUNKWISE_TEST(name, A, compute) HANDLER_OF_LANES(name, NONE, A, FLAG_OUT, compute)

#define TEST(name, A, B, condition)                                 \
  COMPUTATION(compute_##name, NONE, A, B, NONE, flag = (condition)) \
  CHUNKWISE_TEST(name, A, compute_##name)

TEST(less_u16, U16, U16, a < b)
TEST(less_i16, I16, I16, a < b)
TEST(equal_16, U16, U16, a == b)

TEST(less_u64, HALVES, HALVES, (a.high < b.high) | ((a.high == b.high) & (a.low < b.low)))
TEST(less_i64, HALVES, HALVES, ((int32_t)a.high < (int32_t)b.high) | ((a.high == b.high) & (a.low < b.low)))
TEST(equal_64, HALVES, HALVES, ((a.low ^ b.low) | (a.high ^ b.high)) == 0)
TEST(never, NONE, NONE, 0)

#define COMMON_TEST(name, T, condition)                             \
  COMPUTATION(compute_##name, NONE, T, T, NONE, flag = (condition)) \
  HANDLERS_OF_FORMS(name, NONE, FLAG_OUT, compute_##name)
COMMON_TEST(less_u32, U32, a < b);
COMMON_TEST(less_i32, I32, a < b);
COMMON_TEST(equal_32, U32, a == b);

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
  CHUNKWISE_TEST(name##_f32, F32, name##_floats)                                     \
  CHUNKWISE_TEST(name##_f64, F64, name##_doubles)
REAL_TEST(less, a < b)
REAL_TEST(equal, a == b)
REAL_TEST(at_most, a <= b)
REAL_TEST(differs, (a < b) | (a > b))
REAL_TEST(unordered, ~((a <= b) | (a > b)))

// The value's upper bits are aligned with those of a word, and any others are or-ed into the lowest.
ALWAYS_INLINE uint32_t in_class(uint32_t bits, unsigned exponent_width, uint32_t classes) {
  uint32_t magnitude = bits & INT32_MAX, least_normal = 1U << (31 - exponent_width),
           infinity = (1U << 31) - least_normal;
  uint32_t rank = (magnitude != 0) + (magnitude >= least_normal) + (magnitude >= infinity);
  uint32_t nan = magnitude & least_normal / 2 ? 1 : 0;
  return classes >> (magnitude > infinity ? nan : bits >> 31 ? 5 - rank : 6 + rank) & 1;
}

TEST(class_f16, F16_BITS, U32, in_class(a << 16, 5, b))
TEST(class_f32, F32, U32, in_class(float_bits(a), 8, b))
TEST(class_f64, F64, U32, in_class(double_bits(a) >> 32 | ((uint32_t)double_bits(a) != 0), 11, b))

enum test { NEVER, LESS, EQUAL, AT_MOST, DIFFERS, UNORDERED, CLASS, TESTS };

static const struct compared_type {
  char name[5];
  enum type type;
  handler *tests[TESTS];
} types[] = {{"_u16", U16, {never, less_u16, equal_16}},
             {"_i16", I16, {never, less_i16, equal_16}},
             {"_u32", U32, {never, less_u32, equal_32}},
             {"_i32", I32, {never, less_i32, equal_32}},
             {"_u64", U64, {never, less_u64, equal_64}},
             {"_i64", I64, {never, less_i64, equal_64}},
             {"_f16", F16, {never, less_f32, equal_f32, at_most_f32, differs_f32, unordered_f32, class_f16}},
             {"_f32", F32, {never, less_f32, equal_f32, at_most_f32, differs_f32, unordered_f32, class_f32}},
             {"_f64", F64, {never, less_f64, equal_f64, at_most_f64, differs_f64, unordered_f64, class_f64}}};

// Of those that the type has a handler for, the first with the name counts. Integers have no NaN, so for them
// "le" is the opposite of "gt".
static const struct condition {
  char name[6];
  uint8_t test, traits;
} conditions[] = {{"lt", LESS, 0},
                  {"nlt", LESS, INVERTED},
                  {"gt", LESS, SWAPPED},
                  {"ngt", LESS, SWAPPED | INVERTED},
                  {"le", AT_MOST, 0},
                  {"le", LESS, SWAPPED | INVERTED},
                  {"nle", AT_MOST, INVERTED},
                  {"ge", AT_MOST, SWAPPED},
                  {"ge", LESS, INVERTED},
                  {"nge", AT_MOST, SWAPPED | INVERTED},
                  {"eq", EQUAL, 0},
                  {"ne", EQUAL, INVERTED},
                  {"neq", EQUAL, INVERTED},
                  {"lg", DIFFERS, 0},
                  {"nlg", DIFFERS, INVERTED},
                  {"u", UNORDERED, 0},
                  {"o", UNORDERED, INVERTED},
                  {"f", NEVER, 0},
                  {"t", NEVER, INVERTED},
                  {"tru", NEVER, INVERTED},
                  {"class", CLASS, 0}};

// The name goes on as in "lt_u32".
static bool translate_condition(struct translation *translation, const char *name, unsigned traits) {
  const char *suffix = strrchr(name, '_');
  const struct compared_type *compared = types;
  while (suffix && compared < types + COUNT_OF(types) && strcmp(suffix, compared->name) != 0)
    compared++;
  if (!suffix || compared == types + COUNT_OF(types))
    return false;
  for (const struct condition *condition = conditions; condition < conditions + COUNT_OF(conditions);
       condition++) {
    if (after_prefix(name, condition->name) != suffix || !compared->tests[condition->test])
      continue;
    struct opcode comparison = {.sources = {compared->type, compared->type},
                                .run = compared->tests[condition->test],
                                .traits = FLAG_OUT | traits | condition->traits};
    comparison.variants = comparison.run == less_u32   ? less_u32_forms
                          : comparison.run == less_i32 ? less_i32_forms
                          : comparison.run == equal_32 ? equal_32_forms
                                                       : NULL;
    if (condition->test == CLASS) {
      comparison.sources[0] = compared->type == F16 ? F16_BITS : compared->type;
      comparison.sources[1] = compared->type == F16 ? U16 : U32;
    }
    return translate_vector(translation, &comparison);
  }
  return false;
}

static bool translate_comparison(struct translation *translation, const struct opcode *opcode) {
  return translate_condition(translation, name_after(translation, opcode), 0);
}
OPCODE("v_cmp_*", .translate = translate_comparison);

// On CDNA the answers also go to a scalar pair.
static bool translate_comparison_to_exec(struct translation *translation, const struct opcode *opcode) {
  const struct instruction *instruction = &translation->instruction;
  if (is_rdna(translation))
    return translate_condition(translation, name_after(translation, opcode), WRITES_EXEC);
  const bool built = translate_comparison(translation, opcode);
  const unsigned answers = instruction->encoding == VOP3    ? instruction->flag_out
                           : instruction->operand_count > 2 ? instruction->operands[0].first
                                                            : SCALAR_VCC;
  emit_named(translation, "s_mov_b64", SCALAR_EXEC, scalar_source(answers), NO_SOURCE, NO_SOURCE);
  return built;
}
OPCODE("v_cmpx_*", .translate = translate_comparison_to_exec);
