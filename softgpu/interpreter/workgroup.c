#include "workgroup.h"

#include "decoded_code.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

enum {
  MAX_SPARES = 64,
  TURN_LENGTH = 4096, // instructions, after which a wave that spins on another lets it run
};

// Fresh memory costs a page fault for every 16 registers, which is more than most workgroups cost to run.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct workgroup *spares;
static unsigned spare_count;

static struct workgroup *find_memory(size_t size) {
  pthread_mutex_lock(&lock);
  struct workgroup *workgroup = spares;
  if (workgroup) {
    spares = workgroup->next;
    spare_count--;
  }
  pthread_mutex_unlock(&lock);
  if (workgroup && workgroup->capacity >= size)
    return workgroup;
  if (workgroup)
    munmap(workgroup, workgroup->capacity);
  workgroup = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (workgroup == MAP_FAILED)
    return NULL;
  madvise(workgroup, size, MADV_NOHUGEPAGE); // most of the registers are never touched
  workgroup->capacity = size;
  return workgroup;
}

struct workgroup *workgroup_acquire(const struct kernel *kernel, uint64_t *gws_barriers) {
  size_t scratch_size = (size_t)kernel->scratch_size * LANES;
  struct workgroup *workgroup = find_memory(
      sizeof *workgroup + kernel->wave_count * (sizeof(struct wave) + scratch_size) + kernel->lds_size);
  if (!workgroup)
    return NULL;
  char *lds = (char *)&workgroup->waves[kernel->wave_count];
  *workgroup = (struct workgroup){.capacity = workgroup->capacity,
                                  .kernel = kernel,
                                  .surroundings = {.lds = lds,
                                                   .lds_size = kernel->lds_size,
                                                   .scratch_size = kernel->scratch_size,
                                                   .launch = &kernel->launch,
                                                   .gws_barriers = gws_barriers}};
  for (unsigned i = 0; i < kernel->wave_count; i++) {
    struct wave *wave = &workgroup->waves[i];
    memset(wave, 0, offsetof(struct wave, rows[ROW_DISCARDED]));
    wave->group = &workgroup->surroundings;
    wave->scratch = lds + kernel->lds_size + i * scratch_size;
    wave->hardware_id = i / 4 | i % 4 << 4; // its slot and its SIMD unit
    wave_set_mode(wave, kernel->mode);
  }
  return workgroup;
}

void workgroup_release(struct workgroup *workgroup) {
  pthread_mutex_lock(&lock);
  bool kept = spare_count < MAX_SPARES;
  if (kept) {
    workgroup->next = spares;
    spares = workgroup;
    spare_count++;
  }
  pthread_mutex_unlock(&lock);
  if (!kept)
    munmap(workgroup, workgroup->capacity);
}

// NULL after a fault.
static const struct step *follow(struct decoded_code *code, struct wave *wave, uint64_t offset) {
  if (offset >= code->size || offset % 4) {
    wave_fault(wave, wave->at, KERNEL_FAULT_APERTURE, "jumped to 0x%" PRIx64 ", outside its code object",
               (uintptr_t)code->image + offset);
    return NULL;
  }
  const struct step *target = steps_at(code, offset);
  if (!target)
    wave_fault(wave, wave->at, KERNEL_FAULT_LAUNCH, "cannot go on: the host is out of memory");
  return target;
}

// Leaves wave->at where the wave goes on, or where it faulted.
static enum stop take_turn(struct decoded_code *code, struct wave *wave, uint64_t *instructions) {
  unsigned executed = 0;
  enum stop stop;
  const struct step *step = wave->at;
  do {
    stop = step->run(wave, step);
    struct step *last = (struct step *)wave->at;
    executed += last->ordinal - step->ordinal + 1;
    if (stop == STOP_BRANCH) {
      step = __atomic_load_n(&last->target, __ATOMIC_ACQUIRE);
      if (UNLIKELY(!step) && (step = follow(code, wave, last->parameter)))
        __atomic_store_n(&last->target, step, __ATOMIC_RELEASE);
    } else if (stop == STOP_JUMP) {
      step = follow(code, wave, wave->jump - (uintptr_t)code->image);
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

static enum progress locate_fault(struct workgroup *workgroup, const struct step *step) {
  const struct decoded_code *code = workgroup->kernel->launch.code;
  struct kernel_fault *fault = &workgroup->surroundings.fault;
  char instruction[INSTRUCTION_TEXT_SIZE];
  describe_instruction(code, step->offset, instruction);
  size_t length = strlen(fault->text);
  snprintf(fault->text + length, sizeof fault->text - length, " (%.160s)", instruction);
  fault->pc = fault->access.pc = (uintptr_t)code->image + step->offset;
  memcpy(fault->workgroup, workgroup->id, sizeof fault->workgroup);
  return WORKGROUP_FAULTED;
}

static bool start(struct workgroup *workgroup) {
  const struct kernel *kernel = workgroup->kernel;
  uint64_t row = workgroup->index / kernel->workgroups[0];
  workgroup->id[0] = workgroup->index % kernel->workgroups[0];
  workgroup->id[1] = row % kernel->workgroups[1];
  workgroup->id[2] = row / kernel->workgroups[1];
  unsigned count = kernel_start_waves(kernel, workgroup->id, workgroup->waves);
  const struct step *entry = steps_at(kernel->launch.code, kernel->entry);
  for (unsigned i = 0; i < count; i++)
    workgroup->waves[i].at = entry;
  workgroup->ready = (1U << count) - 1;
  return entry;
}

enum progress workgroup_run(struct workgroup *workgroup, uint64_t *instructions, uint64_t limit) {
  if (!workgroup->ready && !start(workgroup)) {
    workgroup->surroundings.fault =
        (struct kernel_fault){.kind = KERNEL_FAULT_LAUNCH, .text = "cannot start: the host is out of memory"};
    return WORKGROUP_FAULTED;
  }
  uint32_t loaded_mode = 0;
  for (;;) {
    bool all_slept = true;
    FOR_EACH_LANE_OF(workgroup->ready, i) {
      struct wave *wave = &workgroup->waves[i];
      if (wave->mxcsr != loaded_mode)
        load_mxcsr(wave->mxcsr);
      enum stop stop = take_turn(workgroup->kernel->launch.code, wave, instructions);
      loaded_mode = wave->mxcsr;
      if (stop == STOP_FAULT)
        return locate_fault(workgroup, wave->at);
      all_slept &= stop == STOP_SLEEP || stop == STOP_RETRY;
      workgroup->ready &= ~((uint32_t)(stop == STOP_BARRIER || stop == STOP_END) << i);
      workgroup->at_barrier |= (uint32_t)(stop == STOP_BARRIER) << i;
    }
    if (!workgroup->ready) {
      workgroup->ready = workgroup->at_barrier;
      workgroup->at_barrier = 0;
    }
    if (!workgroup->ready)
      return WORKGROUP_ENDED;
    if (all_slept)
      return WORKGROUP_WAITING;
    if (*instructions >= limit)
      return WORKGROUP_BUSY;
  }
}
