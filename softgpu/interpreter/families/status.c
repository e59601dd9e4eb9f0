// The wave's hardware registers, the clocks, and the mode that indexes vector registers.
#include "../translation.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// A field of a register: its shift is the parameter, and its mask the second source.
static void select_field(struct step *step, const char *hwreg) {
  char *rest = strchr(hwreg, ',');
  unsigned long shift = rest ? strtoul(rest + 1, &rest, 10) : 0,
                width = rest ? strtoul(rest + 1, NULL, 10) : 32;
  step->parameter = shift;
  step->sources[1] = constant_source((uint32_t)(((1ULL << width) - 1) << shift));
}

static bool names_register(const char *hwreg, const char *name) {
  const char *inside = after_prefix(hwreg, "hwreg(HW_REG_"),
             *end = inside ? after_prefix(inside, name) : NULL;
  return end && (*end == ',' || *end == ')');
}

#define READ_REGISTER(name, value)                                                             \
  static enum stop name(struct wave *wave, const struct step *step) {                          \
    wave->scalars[step->destination] = ((value)&step->sources[1].constant) >> step->parameter; \
    return next_step(wave, step);                                                              \
  }
READ_REGISTER(read_mode, wave->mode)
READ_REGISTER(read_hardware_id, wave->hardware_id)
READ_REGISTER(read_apertures, SHARED_APERTURE_HIGH | PRIVATE_APERTURE_HIGH >> 16)

static bool translate_getreg(struct translation *translation, const struct opcode *opcode) {
  (void)opcode;
  const char *hwreg = word_operand(translation, 1);
  struct step *step = emit(translation, names_register(hwreg, "MODE")           ? read_mode
                                        : names_register(hwreg, "HW_ID")        ? read_hardware_id
                                        : names_register(hwreg, "SH_MEM_BASES") ? read_apertures
                                                                                : NULL);
  step->destination = scalars_operand(translation, 0, 1);
  select_field(step, hwreg);
  return step->run;
}
OPCODE("s_getreg_b32", .translate = translate_getreg);

static enum stop write_mode(struct wave *wave, const struct step *step) {
  uint32_t mask = step->sources[1].constant;
  uint32_t mode = (wave->mode & ~mask) | (uniform32(wave, &step->sources[0]) << step->parameter & mask);
  if (mode >= MODE_IEEE << 1)
    return wave_fault(wave, step, KERNEL_FAULT_INSTRUCTION, "set a mode that is not built, 0x%x", mode);
  wave_set_mode(wave, mode);
  load_mxcsr(wave->mxcsr);
  return next_step(wave, step);
}

static bool translate_setreg(struct translation *translation, const struct opcode *opcode) {
  const char *hwreg = word_operand(translation, 0);
  select_field(emit_opcode(translation, opcode, 0, source_operand(translation, 1, U32), NO_SOURCE, NO_SOURCE),
               hwreg);
  return names_register(hwreg, "MODE");
}
OPCODE("s_setreg_b32", .translate = translate_setreg, .run = write_mode);
OPCODE("s_setreg_imm32_b32", .translate = translate_setreg, .run = write_mode);

// The parameter is the nanoseconds of a tick.
static enum stop read_clock(struct wave *wave, const struct step *step) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  set_scalar_pair(wave, step->destination, (now.tv_sec * 1000000000ULL + now.tv_nsec) / step->parameter);
  return next_step(wave, step);
}

static bool translate_clock(struct translation *translation, const struct opcode *opcode) {
  return emit_opcode(translation, opcode, scalars_operand(translation, 0, 2), NO_SOURCE, NO_SOURCE,
                     NO_SOURCE);
}
OPCODE("s_memtime", .translate = translate_clock, .run = read_clock, .parameter = 1);
OPCODE("s_memrealtime", .translate = translate_clock, .run = read_clock, .parameter = 10);

static enum stop set_index(struct wave *wave, const struct step *step) {
  uint32_t *m0 = &wave->scalars[SCALAR_M0];
  *m0 = (*m0 & ~0xf0ffU) | step->parameter << 12 | (uniform32(wave, &step->sources[0]) & 0xff);
  return next_step(wave, step);
}

// Compilers turn indexing on and off within straight code, so it is followed while translating, and a branch
// in between is refused.
static bool translate_indexing(struct translation *translation, const struct opcode *opcode) {
  static const char operands[][5] = {"SRC0", "SRC1", "SRC2", "DST"};
  translation->indexed = 0;
  if (!opcode->run)
    return true;
  for (unsigned i = 0; i < COUNT_OF(operands); i++)
    translation->indexed |= (unsigned)(strstr(word_operand(translation, 1), operands[i]) != NULL) << i;
  emit_opcode(translation, opcode, 0, source_operand(translation, 0, U32), NO_SOURCE, NO_SOURCE)->parameter =
      translation->indexed;
  return true;
}
OPCODE("s_set_gpr_idx_on", .translate = translate_indexing, .run = set_index);
OPCODE("s_set_gpr_idx_off", .translate = translate_indexing);
