#include "turn.h"

#include "decoded_code.h"

#include <inttypes.h>

enum { TURN_LENGTH = 4096 }; // instructions, after which a wave that spins on another lets it run

// NULL after a fault.
static const struct step *go_to(struct wave *wave, uint64_t address) {
  const struct launch *launch = wave->group->launch;
  struct decoded_code *code = wave->code;
  if (UNLIKELY(address - wave->image >= code->size)) {
    code = launch->find_code ? launch->find_code(launch->context, address) : NULL;
    if (code && why_undecodable(code)) {
      wave_fault(wave, wave->at, KERNEL_FAULT_NOT_BUILT, "cannot call a function: %s", why_undecodable(code));
      return NULL;
    }
  }
  if (UNLIKELY(!code || address - (uintptr_t)code->image >= code->size || address % 4)) {
    wave_fault(wave, wave->at, KERNEL_FAULT_APERTURE, "jumped to 0x%" PRIx64 ", outside its code object",
               address);
    return NULL;
  }
  const struct step *target = steps_at(code, address - (uintptr_t)code->image, launch->checks_races);
  if (UNLIKELY(!target)) {
    wave_fault(wave, wave->at, KERNEL_FAULT_LAUNCH, "cannot go on: the host is out of memory");
    return NULL;
  }
  wave->code = code;
  wave->image = (uintptr_t)code->image;
  return target;
}

static const struct step *take_branch(struct wave *wave, struct step *branch) {
  const struct step *target = __atomic_load_n(&branch->target, __ATOMIC_ACQUIRE);
  if (LIKELY(target))
    return target;
  const struct decoded_code *code = wave->code;
  target = go_to(wave, wave->image + branch->sources[0].constant);
  if (wave->code == code)
    __atomic_store_n(&branch->target, target, __ATOMIC_RELEASE);
  return target;
}

// The calls are kept only to name the callers in faults and findings. A jump that is no call and does not go
// to the last return address is a long branch or a tail call.
static const struct step *take_jump(struct wave *wave, uint64_t return_address) {
  const struct step *target = go_to(wave, wave->jump);
  if (target && return_address)
    wave->return_addresses[wave->call_depth++ % MAX_CALL_DEPTH] = return_address;
  else if (target && wave->call_depth)
    wave->call_depth -= wave->return_addresses[(wave->call_depth - 1) % MAX_CALL_DEPTH] == wave->jump;
  return target;
}

enum stop take_turn(struct wave *wave, uint64_t *instructions) {
  unsigned executed = 0;
  enum stop stop;
  const struct step *step = wave->at;
  do {
    stop = step->run(wave, step);
    struct step *last = (struct step *)wave->at;
    executed += last->ordinal - step->ordinal + 1;
    if (stop == STOP_BRANCH) {
      step = take_branch(wave, last);
    } else if (stop == STOP_JUMP) {
      step = take_jump(wave, last->sources[1].constant);
    } else {
      step = stop == STOP_FAULT ? NULL : last + (stop != STOP_RETRY);
      break;
    }
  } while (step && executed < TURN_LENGTH);
  *instructions += executed;
  if (!step)
    return STOP_FAULT;
  wave->at = step;
  return stop;
}
