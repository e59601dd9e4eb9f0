#include "decoded_code.h"

#include "checks/speculation.h"
#include "decoder.h"
#include "targets.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <xmmintrin.h>

enum { MAX_INSTRUCTIONS = 512 };

// Guards comgr, the table of opcodes and the trace in the making. Finished steps are read without it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct translation trace;

struct decoded_code *decoded_code_create(const void *image, size_t size) {
  struct decoded_code *code = malloc(sizeof *code);
  if (code)
    *code = (struct decoded_code){.image = image,
                                  .size = size < UINT32_MAX ? size : UINT32_MAX,
                                  .target = target_of_image(image, size)};
  return code;
}

void decoded_code_destroy(struct decoded_code *code) {
  if (!code)
    return;
  for (struct allocation *next; code->allocations; code->allocations = next) {
    next = code->allocations->next;
    free(code->allocations);
  }
  free(code->steps);
  free(code);
}

const char *why_undecodable(const struct decoded_code *code) {
  if (!code->target)
    return "its code is for a target that is not built";
  if (__atomic_load_n(&code->steps, __ATOMIC_ACQUIRE))
    return NULL;
  pthread_mutex_lock(&lock);
  const char *reason = disassembler_open(code->target);
  pthread_mutex_unlock(&lock);
  return reason;
}

// Paths that never run are full of rare instructions, so these are refused only when a wave gets there.
static enum stop refuse(struct wave *wave, const struct step *step) {
  return wave_fault(wave, step, KERNEL_FAULT_NOT_BUILT, "reached an instruction that is not built");
}

static bool translate(const struct instruction *instruction) {
  trace.instruction = *instruction;
  if (trace.checks_races)
    follow_lds_reads(&trace);
  const struct opcode *opcode = opcode_for(instruction->name);
  return opcode && opcode->translate(&trace, opcode) && !trace.refused &&
         all_modifiers_taken(&trace.instruction);
}

// Both halves of a dual instruction read their sources before either writes.
static void save_sources(struct instruction *second, const struct instruction *first) {
  for (unsigned i = 1; i < second->operand_count; i++)
    if (second->operands[i].kind == OPERAND_ROWS)
      second->operands[i].first = emit_saved(&trace, second->operands[i].first, first->operands[0].first);
}

static void translate_instruction(const struct decoded_code *code) {
  struct decoded decoded;
  decode(code->target, code->image + trace.offset, code->size - trace.offset, &decoded);
  unsigned first_step = trace.step_count;
  trace.next_offset = trace.offset + decoded.size;
  trace.next_temporary = 0;
  if (decoded.count == 2)
    save_sources(&decoded.parts[1], &decoded.parts[0]);
  if (!decoded.count || !translate(&decoded.parts[0]) ||
      (decoded.count == 2 && !translate(&decoded.parts[1]))) {
    trace.step_count = first_step;
    trace.ended = true;
    emit(&trace, refuse);
  }
}

// A trace cannot end while registers are indexed, and should not while a read is followed. It has some room
// to spare for that.
static bool trace_is_long_enough(const struct decoded_code *code) {
  const bool goes_on = trace.indexed || trace.followed_count;
  unsigned spare = goes_on ? 0 : MAX_STEPS / 8;
  if (trace.step_count + spare >= MAX_STEPS || trace.ordinal + spare >= MAX_INSTRUCTIONS)
    return true;
  return !goes_on && code->steps[trace.offset / 4];
}

static const struct step *decode_trace(struct decoded_code *code, uint32_t offset, bool checks_races) {
  struct {
    uint32_t offset, step;
  } entries[MAX_INSTRUCTIONS];
  unsigned entry_count = 0;
  memset(&trace, 0, offsetof(struct translation, steps));
  trace.image = (uintptr_t)code->image;
  trace.target = code->target;
  trace.checks_races = checks_races;
  trace.offset = offset;
  trace.allocations = &code->allocations;
  do {
    if (!trace.indexed) {
      entries[entry_count].offset = trace.offset;
      entries[entry_count++].step = trace.step_count;
    }
    translate_instruction(code);
    trace.offset = trace.next_offset;
    trace.ordinal++;
  } while (!trace.ended && !trace_is_long_enough(code));
  if (!trace.ended) {
    trace.ordinal--; // the link is no instruction
    emit(&trace, trace.indexed ? refuse : opcode_named("s_branch")->run)->sources[0] =
        constant_source(trace.offset);
  }

  struct step *steps = allocate_with_code(&code->allocations, trace.step_count * sizeof *steps);
  if (!steps)
    return NULL;
  memcpy(steps, trace.steps, trace.step_count * sizeof *steps);
  for (unsigned i = 0; i < entry_count; i++)
    __atomic_store_n(&code->steps[entries[i].offset / 4], steps + entries[i].step, __ATOMIC_RELEASE);
  return steps;
}

static const struct step *known_steps(const struct decoded_code *code, uint32_t offset) {
  const struct step **steps = __atomic_load_n(&code->steps, __ATOMIC_ACQUIRE);
  return steps ? __atomic_load_n(&steps[offset / 4], __ATOMIC_ACQUIRE) : NULL;
}

const struct step *steps_at(struct decoded_code *code, uint32_t offset, bool checks_races) {
  const struct step *found = known_steps(code, offset);
  if (found)
    return found;
  uint32_t kernels_mode = _mm_getcsr();
  load_mxcsr(DEFAULT_MXCSR);
  pthread_mutex_lock(&lock);
  if (!code->steps)
    __atomic_store_n(&code->steps, calloc(code->size / 4 + 1, sizeof(void *)), __ATOMIC_RELEASE);
  found = known_steps(code, offset);
  if (!found && code->steps)
    found = decode_trace(code, offset, checks_races);
  pthread_mutex_unlock(&lock);
  load_mxcsr(kernels_mode);
  return found;
}

void describe_instruction(const struct decoded_code *code, uint32_t offset,
                          char text[INSTRUCTION_TEXT_SIZE]) {
  pthread_mutex_lock(&lock);
  size_t available = code->size - offset;
  if (!disassemble(code->target, code->image + offset, available, text)) {
    uint32_t word = 0;
    memcpy(&word, code->image + offset, available < sizeof word ? available : sizeof word);
    snprintf(text, INSTRUCTION_TEXT_SIZE, ".long 0x%08x", word);
  }
  pthread_mutex_unlock(&lock);
}
