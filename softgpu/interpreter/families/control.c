// Branches, calls, waits, barriers, traps and messages.
#include "../translation.h"

enum { ENDS_TRACE = 1 };

static bool translate_branch(struct translation *translation, const struct opcode *opcode) {
  const int64_t words = (int16_t)short_constant(translation);
  emit(translation, opcode->run)->sources[0] = constant_source(translation->next_offset + words * 4);
  translation->ended = opcode->traits & ENDS_TRACE;
  return !translation->indexed;
}

#define BRANCH(name, flags, taken)                                             \
  static enum stop run_##name(struct wave *wave, const struct step *step) {    \
    return (taken) ? stop_at(wave, step, STOP_BRANCH) : next_step(wave, step); \
  }                                                                            \
  OPCODE(#name, .translate = translate_branch, .run = run_##name, .traits = (flags))
BRANCH(s_branch, ENDS_TRACE, true);
BRANCH(s_cbranch_scc0, 0, !wave->scalars[SCALAR_SCC]);
BRANCH(s_cbranch_scc1, 0, wave->scalars[SCALAR_SCC]);
BRANCH(s_cbranch_vccz, 0, !(scalar_pair(wave, SCALAR_VCC) & wave->all_lanes));
BRANCH(s_cbranch_vccnz, 0, (scalar_pair(wave, SCALAR_VCC) & wave->all_lanes));
BRANCH(s_cbranch_execz, 0, !active_lanes(wave));
BRANCH(s_cbranch_execnz, 0, active_lanes(wave));

static bool translate_getpc(struct translation *translation, const struct opcode *opcode) {
  (void)opcode;
  emit_named(translation, "s_mov_b64", scalars_operand(translation, 0, 2),
             constant_source(translation->image + translation->next_offset), NO_SOURCE, NO_SOURCE);
  return true;
}
OPCODE("s_getpc_b64", .translate = translate_getpc);

static enum stop jump(struct wave *wave, const struct step *step) {
  wave->jump = uniform64(wave, &step->sources[0]);
  set_scalar_pair(wave, step->destination, step->sources[1].constant);
  return stop_at(wave, step, STOP_JUMP);
}

// A call has a result, which is its return address.
static bool emit_jump(struct translation *translation, const struct opcode *opcode, struct source address) {
  const bool calls = opcode->result != NONE;
  emit_opcode(translation, opcode, calls ? scalars_operand(translation, 0, 2) : SCALAR_DISCARDED, address,
              constant_source(calls ? translation->image + translation->next_offset : 0), NO_SOURCE);
  translation->ended = true;
  return !translation->indexed;
}

static bool translate_jump(struct translation *translation, const struct opcode *opcode) {
  return emit_jump(translation, opcode, source_operand(translation, opcode->result != NONE, U64));
}
OPCODE("s_setpc_b64", NONE, .translate = translate_jump, .run = jump);
OPCODE("s_swappc_b64", U64, .translate = translate_jump, .run = jump);

static bool translate_call(struct translation *translation, const struct opcode *opcode) {
  const int64_t words = (int16_t)short_constant(translation);
  return emit_jump(translation, opcode,
                   constant_source(translation->image + translation->next_offset + words * 4));
}
OPCODE("s_call_b64", U64, .translate = translate_call, .run = jump);

static enum stop stop(struct wave *wave, const struct step *step) {
  return stop_at(wave, step, step->parameter);
}

// One step, or none for a row without a handler. No modifier of these rows matters here.
static bool translate_bare(struct translation *translation, const struct opcode *opcode) {
  if (opcode->run)
    emit(translation, opcode->run)->parameter = opcode->parameter;
  translation->instruction.modifier_count = 0;
  translation->ended = opcode->traits & ENDS_TRACE;
  return true;
}
OPCODE("s_endpgm", .translate = translate_bare, .run = stop, .parameter = STOP_END, .traits = ENDS_TRACE);
OPCODE("s_barrier", .translate = translate_bare, .run = stop, .parameter = STOP_BARRIER);
OPCODE("s_sleep", .translate = translate_bare, .run = stop, .parameter = STOP_SLEEP);

// The host's caches are coherent, so only the order that these instructions stand for is left to keep.
static enum stop fence(struct wave *wave, const struct step *step) {
  __atomic_fetch_or(&wave->scalars[SCALAR_TEMPORARY], 0, __ATOMIC_SEQ_CST); // ThreadSanitizer refuses a fence
  return next_step(wave, step);
}
OPCODE("buffer_wbinvl1", .translate = translate_bare, .run = fence);
OPCODE("buffer_wbinvl1_vol", .translate = translate_bare, .run = fence);
OPCODE("buffer_inv", .translate = translate_bare, .run = fence);
OPCODE("buffer_gl1_inv", .translate = translate_bare, .run = fence);

#define NO_EFFECT(name) OPCODE(name, .translate = translate_bare)
NO_EFFECT("buffer_wbl2");
NO_EFFECT("buffer_invl2");
NO_EFFECT("s_dcache_*");
NO_EFFECT("s_icache_inv");
NO_EFFECT("s_nop");
NO_EFFECT("v_nop");
NO_EFFECT("ds_nop");
NO_EFFECT("s_setprio");
NO_EFFECT("s_wakeup");
NO_EFFECT("s_incperflevel");
NO_EFFECT("s_decperflevel");
NO_EFFECT("s_ttracedata");
NO_EFFECT("s_ttracedata_imm");
NO_EFFECT("buffer_gl0_inv");
NO_EFFECT("s_gl1_inv");
NO_EFFECT("s_waitcnt_*");
NO_EFFECT("s_wait_idle");
NO_EFFECT("s_clause");
NO_EFFECT("s_delay_alu");
NO_EFFECT("s_inst_prefetch");
NO_EFFECT("s_set_inst_prefetch_distance");
NO_EFFECT("s_version");
NO_EFFECT("v_pipeflush");

// Every access is complete when its step ends. But on a GPU the other waves run while one waits for global
// memory, and programs depend on that where they reuse LDS without a barrier.
static bool translate_wait(struct translation *translation, const struct opcode *opcode) {
  if (translation->load_pending && after_prefix(word_operand(translation, 0), "vmcnt")) {
    translation->load_pending = false;
    translate_bare(translation, opcode);
  }
  translation->instruction.modifier_count = 0; // the other counters
  return true;
}
OPCODE("s_waitcnt", .translate = translate_wait, .run = stop, .parameter = STOP_YIELD);

static enum stop trap(struct wave *wave, const struct step *step) {
  return wave_fault(wave, step, KERNEL_FAULT_TRAP, "trapped");
}

static bool translate_trap(struct translation *translation, const struct opcode *opcode) {
  enum { DEBUGGER_TRAP = 3 }; // does nothing without a debugger
  return short_constant(translation) == DEBUGGER_TRAP || translate_bare(translation, opcode);
}
OPCODE("s_trap", .translate = translate_trap, .run = trap, .traits = ENDS_TRACE);

static enum stop illegal(struct wave *wave, const struct step *step) {
  return wave_fault(wave, step, KERNEL_FAULT_INSTRUCTION, "reached an illegal instruction");
}
OPCODE("v_illegal", .translate = translate_bare, .run = illegal, .traits = ENDS_TRACE);
OPCODE("s_code_end", .translate = translate_bare, .run = illegal, .traits = ENDS_TRACE);

static enum stop interrupt_host(struct wave *wave, const struct step *step) {
  const struct launch *launch = wave->group->launch;
  launch->interrupt(launch->context, wave->scalars[SCALAR_M0]);
  return next_step(wave, step);
}

static bool translate_message(struct translation *translation, const struct opcode *opcode) {
  enum { INTERRUPT = 1, FREE_REGISTERS = 3 };
  if (short_constant(translation) == FREE_REGISTERS)
    return translation->target->architecture == RDNA3;
  return short_constant(translation) == INTERRUPT && translate_bare(translation, opcode);
}
OPCODE("s_sendmsg", .translate = translate_message, .run = interrupt_host);

// A barrier of the global wave sync counts its rounds in its upper half, and the arrivals in its lower.
static uint64_t *gws_barrier(const struct wave *wave, const struct step *step) {
  return &wave->group->grid
              ->gws_barriers[(step->parameter + (wave->scalars[SCALAR_M0] >> 16)) % GWS_BARRIERS];
}

static enum stop gws_arrive(struct wave *wave, const struct step *step) {
  uint64_t *barrier = gws_barrier(wave, step);
  uint32_t others = wave->rows[step->sources[0].row][first_active_lane(wave)];
  uint64_t seen = __atomic_load_n(barrier, __ATOMIC_SEQ_CST);
  while (!__atomic_compare_exchange_n(barrier, &seen,
                                      ((uint32_t)seen >= others ? seen | UINT32_MAX : seen) + 1, false,
                                      __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
    continue;
  wave->scalars[SCALAR_TEMPORARY] = seen >> 32;
  return next_step(wave, step);
}

static enum stop gws_wait(struct wave *wave, const struct step *step) {
  uint32_t round = __atomic_load_n(gws_barrier(wave, step), __ATOMIC_SEQ_CST) >> 32;
  return round == wave->scalars[SCALAR_TEMPORARY] ? stop_at(wave, step, STOP_RETRY) : next_step(wave, step);
}

// Each arrival brings the number of waves to wait for, so ds_gws_init has nothing to add.
static bool translate_gws(struct translation *translation, const struct opcode *opcode) {
  uint32_t barrier = take_number(&translation->instruction, "offset", 0);
  if (opcode->run) {
    emit_opcode(translation, opcode, 0, source_operand(translation, 0, U32), NO_SOURCE, NO_SOURCE)
        ->parameter = barrier;
    emit(translation, gws_wait)->parameter = barrier;
  }
  return take_modifier(&translation->instruction, "gds");
}
OPCODE("ds_gws_init", .translate = translate_gws);
OPCODE("ds_gws_barrier", .translate = translate_gws, .run = gws_arrive);
