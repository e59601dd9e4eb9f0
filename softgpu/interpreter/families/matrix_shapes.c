// Translates MFMA and its sparse form on CDNA, and WMMA on RDNA3.
#include "matrices.h"

#include <ctype.h>
#include <stdlib.h>

static bool read_element(char **name, enum element *element) {
  static const char names[][5] = {"f32", "f64", "xf32", "f16", "bf16", "fp8",
                                  "bf8", "i8",  "iu8",  "iu4", "i32"};
  *name += **name == '_';
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (after_prefix(*name, names[i])) {
      *element = i + 1 == COUNT_OF(names) ? SIGNED_BYTE : i;
      *name += strlen(names[i]);
      return true;
    }
  return false;
}

// The name goes on as in "f32_16x16x4f16", "f32_16x16x4_4b_f16" or "f32_32x32x16_fp8_bf8".
static bool read_shape(char *name, struct product *product) {
  if (!read_element(&name, &product->result))
    return false;
  product->size = strtoul(name + 1, &name, 10);
  if (!(name = strchr(name + 1, 'x')))
    return false;
  product->depth = strtoul(name + 1, &name, 10);
  if (*name == '_' && isdigit(name[1]))
    name = strchr(name, 'b') + 1;
  if (!read_element(&name, &product->a.element))
    return false;
  product->b.element = product->a.element;
  read_element(&name, &product->b.element);
  return true;
}

// With the instruction's result, factors and addend, if it has one. NULL if it is not built.
static struct product *begin_product(struct translation *translation, const struct opcode *row) {
  struct instruction *instruction = &translation->instruction;
  struct product *product = allocate_with_code(translation->allocations, sizeof *product);
  if (!product || instruction->operand_count != 4 || translation->indexed ||
      instruction->operands[3].kind == OPERAND_SCALARS)
    return NULL;
  *product = (struct product){0};
  if (!read_shape((char *)name_after(translation, row), product))
    return NULL;
  product->a.row = rows_operand(translation, 1, instruction->operands[1].count);
  product->b.row = rows_operand(translation, 2, instruction->operands[2].count);
  static const enum type addends[] = {
      [FLOAT] = F32, [DOUBLE] = F64, [HALF] = F16_BITS, [BRAIN_FLOAT] = BF16, [SIGNED_BYTE] = I32};
  product->c = source_operand(translation, 3, addends[product->result]);
  emit_named(translation, "multiply_matrices", rows_operand(translation, 0, instruction->operands[0].count),
             NO_SOURCE, NO_SOURCE, NO_SOURCE)
      ->product = product;
  return product;
}

// The fields cbsz, abid and blgp mean different things to different instructions, and so are spelled in many
// ways.
struct controls {
  unsigned cbsz, abid, blgp;
};

static struct controls take_controls(struct instruction *instruction) {
  instruction->modifier_count = 0;
  return (struct controls){instruction->words[0] >> 8 & 7, instruction->words[0] >> 11 & 15,
                           instruction->words[1] >> 29};
}

// One block of A stands in for a group of them, and some lanes of B for the others.
static void broadcast(struct product *product, struct controls controls) {
  const unsigned group = product->size << controls.cbsz, block = controls.abid % (1 << controls.cbsz),
                 blgp = controls.blgp;
  product->a.is_rearranged = controls.cbsz;
  product->b.is_rearranged = blgp;
  for (unsigned lane = 0; lane < LANES; lane++) {
    product->a.lanes[lane] = (lane - lane % group + block * product->size + lane % product->size) % LANES;
    product->b.lanes[lane] = blgp >= 4   ? lane % 16 + (blgp - 4) * 16
                             : blgp == 3 ? (lane + 16) % LANES
                             : blgp      ? lane % 32 + (blgp - 1) * 32
                                         : lane;
  }
}

static bool translate_mfma(struct translation *translation, const struct opcode *row) {
  struct product *product = begin_product(translation, row);
  if (!product)
    return false;
  const struct controls controls = take_controls(&translation->instruction);
  const bool is_cdna2 = translation->target->architecture == CDNA2;
  const unsigned results =
      translation->instruction.operands[0].count * LANES / (product->result == DOUBLE ? 2 : 1);
  product->blocks = results / (product->size * product->size);
  product->per_lane = product->size * product->depth * product->blocks / LANES;
  product->flushes = is_cdna2 && (product->a.element == HALF || product->a.element == BRAIN_FLOAT);
  if (row->traits) {
    product->is_sparse = true;
    product->index_row = product->c.row;
    product->index_shift = controls.cbsz & 3 ? 0 : controls.abid * product->per_lane % 32;
    product->c = row_source(translation->instruction.operands[0].first);
  } else if (product->result != DOUBLE) {
    broadcast(product, controls);
  } else if (!is_cdna2) {
    product->a.negated = controls.blgp << 31;
    product->b.negated = controls.blgp >> 1 << 31;
    product->negated_addend = controls.blgp >> 2 << 31;
  }
  return product->per_lane >= 1 && product->per_lane <= MAX_PER_LANE;
}
OPCODE("v_mfma_*", .translate = translate_mfma);
OPCODE("v_smfmac_*", .translate = translate_mfma, .traits = true);

// For integers, neg_lo says that a factor is signed.
static void read_signs(struct factor *factor, bool low, bool high) {
  if (factor->element == UNSIGNED_BYTE || factor->element == UNSIGNED_NIBBLE)
    factor->element = !low ? factor->element : factor->element == UNSIGNED_BYTE ? SIGNED_BYTE : SIGNED_NIBBLE;
  else
    factor->negated = (uint32_t)low << 15 | (uint32_t)high << 31;
}

static bool translate_wmma(struct translation *translation, const struct opcode *row) {
  struct product *product = begin_product(translation, row);
  if (!product)
    return false;
  const uint32_t *words = translation->instruction.words, low = words[1] >> 29, high = words[0] >> 8 & 7;
  translation->instruction.modifier_count = 0;
  product->is_wmma = true;
  product->per_lane = product->depth;
  product->uses_high_halves = words[0] >> 13 & 1;
  product->saturates = words[0] >> 15 & 1;
  read_signs(&product->a, low & 1, high & 1);
  read_signs(&product->b, low & 2, high & 2);
  return (low | high) < 4 || product->result == SIGNED_BYTE; // changing the sign of a real C is not built
}
OPCODE("v_wmma_*", .translate = translate_wmma);
