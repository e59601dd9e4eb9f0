// Scalar loads and stores. The sources are the base and two offsets.
#include "../address_space.h"
#include "../translation.h"

ALWAYS_INLINE uint64_t offset_of(const struct wave *wave, const struct step *step) {
  return wave->scalars[step->sources[1].scalar] + step->sources[1].constant;
}

ALWAYS_INLINE enum stop transfer(struct wave *wave, const struct step *step, unsigned size,
                                 enum direction direction) {
  uint64_t address = (uniform64(wave, &step->sources[0]) + offset_of(wave, step)) & ~3ULL;
  const struct window *window = window_of(wave, step, direction);
  char *host = LIKELY(window_holds(window, address, size))
                   ? window->host + (address - window->start)
                   : host_address(wave, step, address, size, direction);
  if (!host)
    return STOP_FAULT;
  void *registers = &wave->scalars[step->destination];
  memcpy(direction == READ ? registers : host, direction == READ ? host : registers, size);
  return next_step(wave, step);
}

// The base is a buffer's descriptor, and the parameter the number of dwords. Those beyond its end read as 0.
static enum stop load_from_buffer(struct wave *wave, const struct step *step) {
  unsigned descriptor = step->sources[0].scalar;
  uint64_t first = scalar_pair(wave, descriptor), stride = first >> 48 & 0x3fff;
  uint64_t size = wave->scalars[descriptor + 2] * (stride ? stride : 1),
           offset = offset_of(wave, step) & ~3ULL;
  for (unsigned i = 0; i < step->parameter; i++, offset += 4) {
    uint32_t *word = &wave->scalars[step->destination + i];
    *word = 0;
    if (offset < size && !access_flat(wave, step, 0, (first << 16 >> 16 & ~3ULL) + offset, word, 4, READ))
      return STOP_FAULT;
  }
  return next_step(wave, step);
}

static bool translate_transfer(struct translation *translation, const struct opcode *opcode) {
  struct source offset = source_operand(translation, 2, U32);
  offset.constant += take_number(&translation->instruction, "offset", 0);
  take_modifier(&translation->instruction, "glc");
  unsigned base = scalars_operand(translation, 1, opcode->run == load_from_buffer ? 4 : 2);
  return emit_opcode(translation, opcode, scalars_operand(translation, 0, opcode->parameter),
                     scalar_source(base), offset, NO_SOURCE);
}

#define TRANSFER(name, dwords, direction)                             \
  static enum stop name(struct wave *wave, const struct step *step) { \
    return transfer(wave, step, 4 * (dwords), direction);             \
  }                                                                   \
  OPCODE(#name, .translate = translate_transfer, .run = (name), .parameter = (dwords))

#define LOADS(size, dwords)                                                                \
  TRANSFER(s_load_##size, dwords, READ);                                                   \
  OPCODE("s_buffer_load_" #size, .translate = translate_transfer, .run = load_from_buffer, \
         .parameter = (dwords))

LOADS(dword, 1);
LOADS(dwordx2, 2);
LOADS(dwordx4, 4);
LOADS(dwordx8, 8);
LOADS(dwordx16, 16);
TRANSFER(s_store_dword, 1, WRITE);
TRANSFER(s_store_dwordx2, 2, WRITE);
TRANSFER(s_store_dwordx4, 4, WRITE);
