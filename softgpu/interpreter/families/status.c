// The wave's hardware registers, the clocks, and the mode that indexes vector registers.
#include "../translation.h"

#include <time.h>

enum hardware_register {
  MODE = 1,
  HW_ID = 4,
  SH_MEM_BASES = 15,
  XCC_ID = 20,          // on CDNA3
  FLAT_SCRATCH_LO = 20, // on RDNA
  FLAT_SCRATCH_HI = 21,
  HW_ID1 = 23,
  HW_ID2 = 24,
  SHADER_CYCLES = 29,
};

static uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

// A step for a field of a register: its shift is the parameter, and its mask the second source.
static struct step *emit_for_field(struct translation *translation, handler *run, unsigned shift,
                                   unsigned width) {
  struct step *step = emit(translation, run);
  step->parameter = shift;
  step->sources[1] = constant_source((uint32_t)(((1ULL << width) - 1) << shift));
  return step;
}

// The instruction's constant has the register in its low six bits, then the field's shift, and its width
// less 1.
static enum hardware_register named_register(const struct translation *translation) {
  return short_constant(translation) & 63;
}

static struct step *emit_for_named_field(struct translation *translation, handler *run) {
  return emit_for_field(translation, run, short_constant(translation) >> 6 & 31,
                        (short_constant(translation) >> 11) + 1);
}

#define READ_REGISTER(name, value)                                                             \
  static enum stop name(struct wave *wave, const struct step *step) {                          \
    wave->scalars[step->destination] = ((value)&step->sources[1].constant) >> step->parameter; \
    return next_step(wave, step);                                                              \
  }
READ_REGISTER(read_mode, wave->mode)
READ_REGISTER(read_apertures, SHARED_APERTURE_HIGH | PRIVATE_APERTURE_HIGH >> 16)
READ_REGISTER(read_cycles, nanoseconds() & 0xfffff)
// Every workgroup runs on compute unit 0, and its waves are dealt out to four SIMD units.
READ_REGISTER(read_cdna_id, wave->number / 4 | wave->number % 4 << 4)
READ_REGISTER(read_rdna_id, wave->number / 4 | wave->number % 4 << 8)
READ_REGISTER(read_zero, 0)

static bool translate_getreg(struct translation *translation, const struct opcode *opcode) {
  static handler *const cdna[64] = {
      [MODE] = read_mode, [HW_ID] = read_cdna_id, [SH_MEM_BASES] = read_apertures, [XCC_ID] = read_zero};
  static handler *const rdna[64] = {[MODE] = read_mode,
                                    [SH_MEM_BASES] = read_apertures,
                                    [HW_ID1] = read_rdna_id,
                                    [HW_ID2] = read_zero,
                                    [SHADER_CYCLES] = read_cycles};
  (void)opcode;
  struct step *step =
      emit_for_named_field(translation, (is_rdna(translation) ? rdna : cdna)[named_register(translation)]);
  step->destination = scalars_operand(translation, 0, 1);
  return step->run;
}
OPCODE("s_getreg_b32", .translate = translate_getreg);

static enum stop write_mode(struct wave *wave, const struct step *step) {
  uint32_t mask = step->sources[1].constant;
  uint32_t mode = (wave->mode & ~mask) | (uniform32(wave, &step->sources[0]) << step->parameter & mask);
  if (mode >= MODE_IEEE << 1)
    return wave_fault(wave, step, KERNEL_FAULT_NOT_BUILT, "set a mode that is not built, 0x%x", mode);
  wave_set_mode(wave, mode);
  load_mxcsr(wave->mxcsr);
  return next_step(wave, step);
}

// Scratch memory is found without the base that a kernel for RDNA2 sets.
static bool translate_setreg(struct translation *translation, const struct opcode *opcode) {
  const enum hardware_register named = named_register(translation);
  if (named != MODE)
    return translation->target->architecture == RDNA2 &&
           (named == FLAT_SCRATCH_LO || named == FLAT_SCRATCH_HI);
  emit_for_named_field(translation, opcode->run)->sources[0] = source_operand(translation, 1, U32);
  return true;
}
OPCODE("s_setreg_b32", .translate = translate_setreg, .run = write_mode);
OPCODE("s_setreg_imm32_b32", .translate = translate_setreg, .run = write_mode);

static bool translate_mode(struct translation *translation, const struct opcode *opcode) {
  emit_for_field(translation, write_mode, opcode->parameter, 4)->sources[0] =
      constant_source(short_constant(translation));
  return true;
}
OPCODE("s_round_mode", .translate = translate_mode, .parameter = MODE_ROUND_SHIFT);
OPCODE("s_denorm_mode", .translate = translate_mode, .parameter = MODE_DENORMAL_SHIFT);

// The parameter is the nanoseconds of a tick.
static enum stop read_clock(struct wave *wave, const struct step *step) {
  set_scalar_pair(wave, step->destination, nanoseconds() / step->parameter);
  return next_step(wave, step);
}

static bool translate_clock(struct translation *translation, const struct opcode *opcode) {
  const unsigned count = rows_of(opcode->result);
  emit_opcode(translation, opcode, SCALAR_TEMPORARY, NO_SOURCE, NO_SOURCE, NO_SOURCE);
  return emit_named(translation, count == 2 ? "s_mov_b64" : "s_mov_b32",
                    scalars_operand(translation, 0, count), scalar_source(SCALAR_TEMPORARY), NO_SOURCE,
                    NO_SOURCE);
}
OPCODE("s_memtime", U64, .translate = translate_clock, .run = read_clock, .parameter = 1);
OPCODE("s_memrealtime", U64, .translate = translate_clock, .run = read_clock, .parameter = 10);

static bool translate_request(struct translation *translation, const struct opcode *opcode) {
  enum { GET_REAL_TIME = 0x83 };
  return (short_constant(translation) & 0xff) == GET_REAL_TIME && translate_clock(translation, opcode);
}
OPCODE("s_sendmsg_rtn_b32", U32, .translate = translate_request, .run = read_clock, .parameter = 10);
OPCODE("s_sendmsg_rtn_b64", U64, .translate = translate_request, .run = read_clock, .parameter = 10);

static enum stop set_index(struct wave *wave, const struct step *step) {
  uint32_t *m0 = &wave->scalars[SCALAR_M0];
  *m0 = (*m0 & ~0xf0ffU) | step->parameter << 12 | (uniform32(wave, &step->sources[0]) & 0xff);
  return next_step(wave, step);
}

// Compilers turn indexing on and off within straight code, so it is followed while translating, and a branch
// in between is refused.
static bool translate_indexing(struct translation *translation, const struct opcode *opcode) {
  translation->indexed = opcode->run ? short_constant(translation) >> 8 & 15 : 0;
  if (!opcode->run)
    return true;
  emit_opcode(translation, opcode, 0, source_operand(translation, 0, U32), NO_SOURCE, NO_SOURCE)->parameter =
      translation->indexed;
  return true;
}
OPCODE("s_set_gpr_idx_on", .translate = translate_indexing, .run = set_index);
OPCODE("s_set_gpr_idx_off", .translate = translate_indexing);
