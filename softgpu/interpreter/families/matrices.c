// MFMA: D = A B + C, for one or more blocks of square matrices that are spread over all lanes, active or not.
#include "reals.h"

#include <stdlib.h>

enum element { FLOAT, DOUBLE, HALF, BRAIN_FLOAT, BYTE };
enum { MAX_SIZE = 32, MAX_INPUTS = 4 * LANES };

struct product {
  enum element element;
  unsigned size, depth, blocks; // A is size x depth
  unsigned per_lane;            // the elements of A in each lane
  unsigned broadcast_size, broadcast_block, lane_pattern;
  bool constant_addend;
  struct source a, b, c;
};

// On this GPU, matrix products and dot products take denormals of 16 bits as zero.
static double element_of(const struct wave *wave, enum element element, unsigned row, unsigned lane,
                         unsigned index) {
  switch (element) {
  case FLOAT: return as_float(wave->rows[row][lane]);
  case DOUBLE: return as_double(lane_pair(wave, row, lane));
  case HALF: return flushed_half(half_to_float(wave->rows[row + index / 2][lane] >> index % 2 * 16));
  case BRAIN_FLOAT: return flushed(as_float(wave->rows[row + index / 2][lane] >> index % 2 * 16 << 16));
  default: return sign_extended(wave->rows[row][lane] >> index * 8, 8);
  }
}

// The lane whose B stands in for this one's: blgp.
static unsigned lane_of_b(unsigned pattern, unsigned lane) {
  if (pattern >= 4)
    return lane % 16 + (pattern - 4) * 16;
  return pattern == 3 ? (lane + 16) % LANES : pattern ? lane % 32 + (pattern - 1) * 32 : lane;
}

// Both become [k][block][row or column].
static void read_factors(const struct wave *wave, const struct product *product, double *a, double *b) {
  unsigned width = product->size * product->blocks, group = product->size << product->broadcast_size;
  for (unsigned lane = 0; lane < LANES; lane++) {
    unsigned lane_of_a =
        (lane - lane % group + product->broadcast_block * product->size + lane % product->size) % LANES;
    for (unsigned i = 0; i < product->per_lane; i++) {
      unsigned place = (lane / width * product->per_lane + i) * width + lane % width;
      a[place] = element_of(wave, product->element, product->a.row, lane_of_a, i);
      b[place] =
          element_of(wave, product->element, product->b.row, lane_of_b(product->lane_pattern, lane), i);
    }
  }
}

// Where row i of a block of C and D starts, in lanes from the first lane of the first register.
static unsigned place_of_row(const struct product *product, unsigned block, unsigned i) {
  unsigned size = product->size, side_by_side = LANES / size;
  if (product->element == DOUBLE)
    return size == 4 ? i * 16 + block * 4 : i / 4 * 2 * LANES + i % 4 * 16;
  unsigned four_rows = block * size / 4 + i / 4;
  return (four_rows / side_by_side * 4 + i % 4) * LANES + four_rows % side_by_side * size;
}

static void multiply_row(const struct product *product, const double *a, const double *b, uint32_t *row) {
  size_t size = product->size, width = size * product->blocks;
  double sums[MAX_SIZE];
  for (size_t j = 0; j < size; j++)
    sums[j] = product->element == DOUBLE ? as_double((uint64_t)row[j + LANES] << 32 | row[j])
              : product->element == BYTE ? 0
                                         : as_float(row[j]);
  for (size_t k = 0; k < product->depth; k++)
    for (size_t j = 0; j < size; j++)
      sums[j] = fma(a[k * width], b[k * width + j], sums[j]);
  for (size_t j = 0; j < size; j++)
    if (product->element == DOUBLE) {
      row[j] = double_bits(sums[j]);
      row[j + LANES] = double_bits(sums[j]) >> 32;
    } else {
      row[j] = product->element == BYTE ? row[j] + (int32_t)sums[j] : float_bits((float)sums[j]);
    }
}

// The first source is the product's address, and the parameter the number of result registers.
static enum stop multiply(struct wave *wave, const struct step *step) {
  const struct product *product = (const struct product *)step->sources[0].constant;
  double a[MAX_INPUTS], b[MAX_INPUTS];
  switch_mode(wave, product->element == DOUBLE, wave->wide_mxcsr);
  read_factors(wave, product, a, b);
  uint32_t *result = (uint32_t *)wave->rows + (size_t)step->destination * LANES;
  if (product->constant_addend)
    for (unsigned i = 0; i < step->parameter * LANES; i++)
      result[i] = product->c.constant >> (product->element == DOUBLE ? i / LANES % 2 * 32 : 0);
  else
    memmove(result, wave->rows + product->c.row, step->parameter * sizeof(row_t));
  for (size_t block = 0; block < product->blocks; block++)
    for (unsigned i = 0; i < product->size; i++)
      multiply_row(product, a + block * product->size + i, b + block * product->size,
                   result + place_of_row(product, block, i));
  switch_mode(wave, product->element == DOUBLE, wave->mxcsr);
  return next_step(wave, step);
}

// The name goes on as in "f32_16x16x4f16".
static bool read_shape(const char *name, unsigned result_rows, struct product *product) {
  static const char elements[][5] = {"f32", "f64", "f16", "bf16", "i8"};
  char *rest = strchr(name, 'x');
  product->size = rest ? strtoul(rest + 1, &rest, 10) : 0;
  if (!product->size || *rest != 'x')
    return false;
  product->depth = strtoul(rest + 1, &rest, 10);
  while (product->element < COUNT_OF(elements) && !after_prefix(rest, elements[product->element]))
    product->element++;
  product->blocks =
      result_rows * LANES / (product->element == DOUBLE ? 2 : 1) / (product->size * product->size);
  product->per_lane = product->size * product->depth * product->blocks / LANES;
  return product->element < COUNT_OF(elements) && product->size <= MAX_SIZE && product->per_lane >= 1 &&
         product->per_lane <= MAX_INPUTS / LANES;
}

static bool translate_product(struct translation *translation, const struct opcode *opcode) {
  struct instruction *instruction = &translation->instruction;
  struct product *product = allocate_with_code(translation->allocations, sizeof *product);
  if (!product || instruction->operand_count != 4 || translation->indexed)
    return false;
  *product = (struct product){0};
  unsigned rows = instruction->operands[0].count;
  if (!read_shape(instruction->name, rows, product))
    return false;
  if (product->element != DOUBLE) {
    product->broadcast_size = take_number(instruction, "cbsz", 0);
    product->broadcast_block = take_number(instruction, "abid", 0) % (1 << product->broadcast_size);
    product->lane_pattern = take_number(instruction, "blgp", 0);
  }
  product->a = row_source(rows_operand(translation, 1, instruction->operands[1].count));
  product->b = row_source(rows_operand(translation, 2, instruction->operands[1].count));
  product->c = source_operand(translation, 3, product->element == DOUBLE ? F64 : F32);
  product->constant_addend = instruction->operands[3].kind != OPERAND_ROWS;
  emit_opcode(translation, opcode, rows_operand(translation, 0, rows), constant_source((uintptr_t)product),
              NO_SOURCE, NO_SOURCE)
      ->parameter = rows;
  return instruction->operands[3].kind != OPERAND_SCALARS;
}
OPCODE("v_mfma_*", .translate = translate_product, .run = multiply);
