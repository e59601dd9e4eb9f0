// The elements of the factors are first made floats or doubles, in the lanes that hold them, and then
// multiplied in tiles of four rows. Products of floats and of doubles are added to C one by one, as on a
// card. Those of smaller types are summed as floats, in which the sums of integers are exact, and then added
// to C.
#include "matrices.h"

#include "reals.h"

enum { TILE_ROWS = 4, MAX_RESULT_ROWS = 32 };

typedef float float_word __attribute__((may_alias));

ALWAYS_INLINE unsigned width_of(enum element element) {
  return element <= SHORTENED_FLOAT ? 32 : element <= BRAIN_FLOAT ? 16 : element <= UNSIGNED_BYTE ? 8 : 4;
}

#define EACH_LANE(expression)                               \
  for (unsigned lane = 0; lane < count; lane++) {           \
    const uint32_t bits = (words[lane] ^ negated) >> shift; \
    values[lane] = (expression);                            \
  }                                                         \
  break

// One of each lane's elements, of as many lanes as `count` says.
static void read_elements(float *restrict values, const uint32_t *restrict words, const struct factor *factor,
                          unsigned shift, unsigned count, bool flushes) {
  const uint32_t negated = factor->negated;
  switch (factor->element) {
  case FLOAT: EACH_LANE(as_float(bits));
  case SHORTENED_FLOAT: EACH_LANE(as_float(bits & ~0x1fffU));
  case HALF: EACH_LANE(half_to_float(flushes && !(bits & 0x7c00) ? bits & 0x8000 : bits));
  case BRAIN_FLOAT: EACH_LANE(as_float((flushes && !(bits & 0x7f80) ? bits & 0x8000 : bits) << 16));
  case FP8: EACH_LANE(from_byte_float(bits, FP8_FRACTION_WIDTH));
  case BF8: EACH_LANE(from_byte_float(bits, BF8_FRACTION_WIDTH));
  case SIGNED_BYTE: EACH_LANE((float)sign_extended(bits, 8));
  case UNSIGNED_BYTE: EACH_LANE((float)(int32_t)(bits & 0xff));
  case SIGNED_NIBBLE: EACH_LANE((float)sign_extended(bits, 4));
  default: EACH_LANE((float)(int32_t)(bits & 0xf));
  }
}

// Gives values[n][lane] for each of a lane's first `count` elements.
static void read_factor(struct wave *wave, const struct product *product, const struct factor *factor,
                        unsigned count, float (*values)[LANES]) {
  const unsigned width = width_of(factor->element);
  for (unsigned n = 0; n < count; n++) {
    const uint32_t *words = wave->rows[factor->row + n * width / 32];
    if (factor->is_rearranged) {
      for (unsigned lane = 0; lane < LANES; lane++)
        wave->rows[ROW_SPARE][lane] = words[factor->lanes[lane]];
      words = wave->rows[ROW_SPARE];
    }
    read_elements(values[n], words, factor, n * width % 32, wave->size, product->flushes);
  }
}

static void read_sparse_factor(struct wave *wave, const struct product *product, float (*values)[LANES]) {
  float given[MAX_PER_LANE / 2][LANES] = {{0}};
  read_factor(wave, product, &product->a, product->per_lane / 2, given);
  memset(values, 0, product->per_lane * sizeof *values);
  for (unsigned n = 0; n < product->per_lane / 2; n++)
    for (unsigned lane = 0; lane < LANES; lane++)
      values[n / 2 * 4 + (wave->rows[product->index_row][lane] >> (product->index_shift + 2 * n) & 3)]
            [lane] += given[n][lane];
}

// Where the elements of a tile lie. Its k runs through each lane's elements, and then on to further lanes.
struct tiling {
  size_t per_lane, lane_step; // from one group of lanes to the next
  size_t a_step, sum_step;    // from one row of the tile to the next
};

// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define TILE(name, type, fused)                                                             \
  ALWAYS_INLINE void name(const type *a, const type *b, type *sums, struct tiling tiling) { \
    type tile[TILE_ROWS][TILE_ROWS];                                                        \
    for (size_t i = 0; i < TILE_ROWS; i++)                                                  \
      for (size_t j = 0; j < TILE_ROWS; j++)                                                \
        tile[i][j] = sums[i * tiling.sum_step + j];                                         \
    for (size_t lane = 0; lane < LANES; lane += tiling.lane_step)                           \
      for (size_t k = lane; k < tiling.per_lane * LANES; k += LANES)                        \
        for (size_t i = 0; i < TILE_ROWS; i++)                                              \
          _Pragma("GCC unroll 1") for (size_t j = 0; j < TILE_ROWS; j++) tile[i][j] =       \
              fused(a[k + i * tiling.a_step], b[k + j], tile[i][j]);                        \
    for (size_t i = 0; i < TILE_ROWS; i++)                                                  \
      for (size_t j = 0; j < TILE_ROWS; j++)                                                \
        sums[i * tiling.sum_step + j] = tile[i][j];                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
TILE(add_narrow_tile, float_word, fmaf)
TILE(add_double_tile, double, fma)

ALWAYS_INLINE chunk_t fused_chunk(chunk_t a, chunk_t b, chunk_t c) {
#ifdef __AVX2__
  return (chunk_t)_mm256_fmadd_ps((__m256)a, (__m256)b, (__m256)c);
#else
  for (int i = 0; i < CHUNK_LANES; i++)
    c[i] = float_bits(fmaf(as_float(a[i]), as_float(b[i]), as_float(c[i])));
  return c;
#endif
}

// The same for 16 columns of floats, which is where matrix code spends its time.
ALWAYS_INLINE void add_wide_tile(const float *a, const float *b, float_word *sums, struct tiling tiling) {
  enum { WIDTH = 16 / CHUNK_LANES };
  chunk_t tile[TILE_ROWS][WIDTH];
  for (size_t i = 0; i < TILE_ROWS; i++)
    for (size_t j = 0; j < WIDTH; j++)
      tile[i][j] = ((const chunk_t *)(sums + i * LANES))[j];
  for (size_t lane = 0; lane < LANES; lane += tiling.lane_step)
    for (size_t k = lane; k < tiling.per_lane * LANES; k += LANES)
      for (size_t i = 0; i < TILE_ROWS; i++)
        for (size_t j = 0; j < WIDTH; j++)
          tile[i][j] = fused_chunk(splat_from((const char *)&a[k + i * tiling.a_step]),
                                   ((const chunk_t *)(b + k))[j], tile[i][j]);
  for (size_t i = 0; i < TILE_ROWS; i++)
    for (size_t j = 0; j < WIDTH; j++)
      ((chunk_t *)(sums + i * LANES))[j] = tile[i][j];
}

// Four rows of a block lie in four registers. Such groups fill the lanes side by side, and then further
// registers.
ALWAYS_INLINE void add_mfma(const struct product *product, const float *a, const float *b, float_word *sums,
                            size_t size, size_t per_lane) {
  const struct tiling tiling = {per_lane, size * product->blocks, 1, LANES};
  for (size_t group = 0; group < product->blocks * size / TILE_ROWS; group++) {
    const size_t first_row = group * TILE_ROWS, first_column = first_row / size * size, place = group * size;
    float_word *tile = sums + place / LANES * TILE_ROWS * LANES + place % LANES;
    if (size == 4)
      add_narrow_tile(a + first_row, b + first_column, tile, tiling);
    for (size_t j = 0; j + 16 <= size; j += 16)
      add_wide_tile(a + first_row, b + first_column + j, tile + j, tiling);
  }
}

// The rows are dealt out to the groups of 16 lanes, each of which uses its own copy of A and B.
static void add_wmma(const struct wave *wave, const float *a, const float *b, float_word *sums) {
  const size_t groups = wave->size / 16;
  const struct tiling tiling = {16, LANES, groups, LANES};
  for (size_t group = 0; group < groups; group++)
    for (size_t row = 0; row < 16 / groups; row += TILE_ROWS)
      add_wide_tile(a + group * 16 + row * groups + group, b + group * 16, sums + row * LANES + group * 16,
                    tiling);
}

static void add_products(struct wave *wave, const struct product *product, const float *a, const float *b,
                         float_word *sums) {
  if (product->is_wmma)
    add_wmma(wave, a, b, sums);
  else if (product->size == 4)
    add_mfma(product, a, b, sums, 4, product->per_lane);
  else if (product->size == 16)
    product->per_lane == 1 ? add_mfma(product, a, b, sums, 16, 1)
                           : add_mfma(product, a, b, sums, 16, product->per_lane);
  else
    product->per_lane == 1 ? add_mfma(product, a, b, sums, 32, 1)
                           : add_mfma(product, a, b, sums, 32, product->per_lane);
}

static void copy_addend(const struct wave *wave, const struct product *product, uint32_t *result,
                        unsigned rows) {
  const uint32_t *addend = row_at(wave, product->c.row);
  if (product->c.row == ROW_ZERO)
    for (unsigned i = 0; i < rows * LANES; i++)
      result[i] = product->c.constant;
  else if (addend != result)
    memmove(result, addend, rows * sizeof(row_t));
}

// A result of 16 bits leaves the other half of its register as it was.
static void add_to_halves(const struct wave *wave, const struct product *product, const float *sums,
                          uint32_t *result, unsigned rows) {
  const unsigned shift = product->uses_high_halves ? 16 : 0;
  for (unsigned i = 0; i < rows * LANES; i++) {
    const uint32_t addend =
        product->c.row == ROW_ZERO ? product->c.constant : row_at(wave, product->c.row)[i] >> shift;
    const uint32_t sum = product->result == HALF ? float_to_half(half_to_float(addend) + sums[i], TO_NEAREST)
                                                 : float_to_brain(as_float(addend << 16) + sums[i]);
    if (i % LANES < wave->size)
      result[i] = (result[i] & 0xffff0000 >> shift) | sum << shift;
  }
}

static void add_to_words(const struct product *product, const float *restrict sums, uint32_t *restrict result,
                         unsigned count) {
  if (product->result == FLOAT && product->flushes)
    for (unsigned i = 0; i < count; i++)
      result[i] = float_bits(flushed(flushed(as_float(result[i])) + sums[i]));
  else if (product->result == FLOAT)
    for (unsigned i = 0; i < count; i++)
      result[i] = float_bits(as_float(result[i]) + sums[i]);
  else if (product->saturates)
    for (unsigned i = 0; i < count; i++)
      result[i] = CLAMPED((int64_t)(int32_t)result[i] + (int32_t)sums[i], INT32_MIN, INT32_MAX);
  else
    for (unsigned i = 0; i < count; i++)
      result[i] += (int32_t)sums[i];
}

__attribute__((noinline)) static void multiply_floats(struct wave *wave, const struct product *product,
                                                      uint32_t *result) {
  _Alignas(64) float a[MAX_PER_LANE][LANES], b[MAX_PER_LANE][LANES], sums[MAX_RESULT_ROWS * LANES];
  const unsigned rows =
      product->is_wmma ? 256 / wave->size : product->blocks * product->size * product->size / LANES;
  if (product->is_sparse)
    read_sparse_factor(wave, product, a);
  else
    read_factor(wave, product, &product->a, product->per_lane, a);
  read_factor(wave, product, &product->b, product->per_lane, b);
  if (product->result == HALF || product->result == BRAIN_FLOAT) {
    add_products(wave, product, *a, *b, memset(sums, 0, rows * sizeof(row_t)));
    add_to_halves(wave, product, sums, result, rows);
    return;
  }
  copy_addend(wave, product, result, rows);
  if (product->a.element == FLOAT) {
    add_products(wave, product, *a, *b, (float_word *)result);
  } else {
    add_products(wave, product, *a, *b, memset(sums, 0, rows * sizeof(row_t)));
    add_to_words(product, sums, result, rows * LANES);
  }
}

static void read_doubles(double *values, const struct wave *wave, struct source source, uint32_t negated) {
  for (unsigned lane = 0; lane < LANES; lane++)
    values[lane] = as_double(lane_pair(wave, source.row, lane) ^ source.constant ^ (uint64_t)negated << 32);
}

// Here the four rows of a group lie side by side, in one pair of registers.
__attribute__((noinline)) static void multiply_doubles(struct wave *wave, const struct product *product,
                                                       uint32_t *result) {
  const struct tiling tiling = {1, 16, 1, 16};
  const size_t pairs = product->size / TILE_ROWS;
  double a[LANES], b[LANES], sums[4][LANES];
  read_doubles(a, wave, row_source(product->a.row), product->a.negated);
  read_doubles(b, wave, row_source(product->b.row), product->b.negated);
  for (size_t pair = 0; pair < pairs; pair++) {
    struct source addend = product->c;
    addend.row += addend.row == ROW_ZERO ? 0 : 2 * pair;
    read_doubles(sums[pair], wave, addend, product->negated_addend);
  }
  for (size_t pair = 0; pair < pairs; pair++) {
    for (size_t j = 0; j < 16; j += 4)
      add_double_tile(a + (pairs == 1 ? j : TILE_ROWS * pair), b + j, sums[pair] + j, tiling);
    for (size_t lane = 0; lane < LANES; lane++) {
      result[2 * pair * LANES + lane] = double_bits(sums[pair][lane]);
      result[(2 * pair + 1) * LANES + lane] = double_bits(sums[pair][lane]) >> 32;
    }
  }
}

// They always round to nearest, and only products of floats follow the mode for denormals.
static enum stop multiply_matrices(struct wave *wave, const struct step *step) {
  const struct product *product = step->product;
  const uint32_t mxcsr =
      product->a.element == FLOAT ? wave->mxcsr & ~(3U << MXCSR_ROUND_SHIFT) : DEFAULT_MXCSR;
  if (mxcsr != wave->mxcsr)
    load_mxcsr(mxcsr);
  (product->result == DOUBLE ? multiply_doubles : multiply_floats)(wave, product,
                                                                   row_at(wave, step->destination));
  if (mxcsr != wave->mxcsr)
    load_mxcsr(wave->mxcsr);
  return next_step(wave, step);
}
HANDLER(multiply_matrices);
