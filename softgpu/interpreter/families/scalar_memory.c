// Scalar loads and stores. The sources are the base and two offsets.
#include "../numbers.h"
#include "accesses.h"

ALWAYS_INLINE uint64_t offset_of(const struct wave *wave, const struct step *step) {
  return wave->scalars[step->sources[1].scalar] + step->sources[1].constant;
}

ALWAYS_INLINE uint64_t address_of(const struct wave *wave, const struct step *step) {
  return (uniform64(wave, &step->sources[0]) + offset_of(wave, step)) & ~3ULL;
}

static bool access_words(struct wave *wave, const struct step *step, uint64_t address, unsigned size,
                         enum direction direction) {
  const struct lane_access access = {address, size, first_active_lane(wave), direction, true};
  const bool is_done = access_flat(wave, step, &access, &wave->scalars[step->destination]);
  report_overrun(wave->group);
  return is_done;
}

ALWAYS_INLINE enum stop load(struct wave *wave, const struct step *step, unsigned size) {
  const uint64_t address = address_of(wave, step);
  const struct window *window = window_of(wave, step, READ);
  if (LIKELY(window_holds(window, address, size)))
    memcpy(&wave->scalars[step->destination], window->host + (address - window->start), size);
  else if (!access_words(wave, step, address, size, READ))
    return STOP_FAULT;
  return next_step(wave, step);
}

#define LOAD(size)                                                           \
  static enum stop load_##size(struct wave *wave, const struct step *step) { \
    return load(wave, step, size);                                           \
  }
LOAD(4)
LOAD(8)
LOAD(16)
LOAD(32)
LOAD(64)

static enum stop store(struct wave *wave, const struct step *step) {
  return access_words(wave, step, address_of(wave, step), step->access.size, WRITE) ? next_step(wave, step)
                                                                                    : STOP_FAULT;
}

// The base is a buffer's descriptor. The words beyond its end read as 0.
static enum stop load_from_buffer(struct wave *wave, const struct step *step) {
  const unsigned descriptor = step->sources[0].scalar;
  const uint64_t first = scalar_pair(wave, descriptor), stride = first >> 48 & 0x3fff;
  const uint64_t end = wave->scalars[descriptor + 2] * (stride ? stride : 1),
                 offset = offset_of(wave, step) & ~3ULL;
  const unsigned inside = offset >= end ? 0 : LESSER((end - offset + 3) & ~3ULL, step->access.size);
  memset(&wave->scalars[step->destination], 0, step->access.size);
  if (inside && !access_words(wave, step, (first << 16 >> 16 & ~3ULL) + offset, inside, READ))
    return STOP_FAULT;
  return next_step(wave, step);
}

static bool translate_transfer(struct translation *translation, const struct opcode *opcode) {
  static handler *const loads[] = {load_4, load_8, load_16, load_32, load_64};
  struct register_transfer transfer = {0};
  if (!read_transfer(name_after(translation, opcode), &transfer) || transfer.size < 4 || transfer.size == 12)
    return false;
  struct source offset = source_operand(translation, 2, U32);
  if (translation->instruction.operands[2].kind == OPERAND_LITERAL)
    offset.constant = (int32_t)offset.constant;
  offset.constant += take_number(&translation->instruction, "offset", 0);
  take_cache_policy(&translation->instruction);
  const unsigned base = scalars_operand(translation, 1, opcode->run == load_from_buffer ? 4 : 2);
  struct step *step = emit_opcode(translation, opcode, scalars_operand(translation, 0, transfer.size / 4),
                                  scalar_source(base), offset, NO_SOURCE);
  step->run = opcode->run ? opcode->run : loads[__builtin_ctz(transfer.size / 4)];
  step->access.size = transfer.size;
  return true;
}
OPCODE("s_load_*", .translate = translate_transfer);
OPCODE("s_store_*", .translate = translate_transfer, .run = store);
OPCODE("s_buffer_load_*", .translate = translate_transfer, .run = load_from_buffer);
