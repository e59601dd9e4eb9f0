#include "workgroup.h"

#include "checks/lds_log.h"
#include "decoded_code.h"
#include "turn.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

enum { MAX_SPARES = 64, LDS_GRANULE = 512 };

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

static void prepare_wave(struct workgroup *workgroup, unsigned number) {
  const struct dispatched_kernel *kernel = workgroup->kernel;
  struct group_shared *group = &workgroup->shared;
  struct wave *wave = &workgroup->waves[number];
  memset(wave, 0, offsetof(struct wave, rows[ROW_LANE_OFFSETS]));
  for (unsigned lane = 0; lane < LANES; lane++)
    wave->rows[ROW_LANE_OFFSETS][lane] = 4 * lane;
  wave->size = kernel->wave_size;
  wave->all_lanes = ALL_LANES >> (LANES - wave->size);
  wave->number = number;
  wave->group = group;
  wave->scratch = group->lds + group->lds_granted + (size_t)number * kernel->scratch_size * LANES;
  wave_set_mode(wave, kernel->mode);
}

// After the waves come the LDS, their scratch memory, and the log of the LDS.
struct workgroup *workgroup_acquire(const struct dispatched_kernel *kernel, struct grid_shared *grid) {
  const uint32_t lds_granted = (kernel->lds_size + LDS_GRANULE - 1) / LDS_GRANULE * LDS_GRANULE;
  const bool can_race = kernel->launch.checks_races && kernel->lds_size && kernel->wave_count > 1;
  const size_t size = sizeof(struct workgroup) + lds_granted +
                      kernel->wave_count * (sizeof(struct wave) + (size_t)kernel->scratch_size * LANES);
  struct workgroup *workgroup = find_memory(size + (can_race ? sizeof(struct lds_log) : 0));
  if (!workgroup)
    return NULL;
  *workgroup = (struct workgroup){.capacity = workgroup->capacity,
                                  .kernel = kernel,
                                  .shared = {.lds = (char *)&workgroup->waves[kernel->wave_count],
                                             .lds_size = kernel->lds_size,
                                             .lds_granted = lds_granted,
                                             .scratch_size = kernel->scratch_size,
                                             .architecture = kernel->architecture,
                                             .waves = workgroup->waves,
                                             .launch = &kernel->launch,
                                             .grid = grid}};
  if (can_race)
    lds_log_attach(&workgroup->shared, (struct lds_log *)((char *)workgroup + size));
  for (unsigned i = 0; i < kernel->wave_count; i++)
    prepare_wave(workgroup, i);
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

static enum progress add_instruction_to_fault(struct wave *wave) {
  struct kernel_fault *fault = &wave->group->fault;
  char instruction[INSTRUCTION_TEXT_SIZE];
  describe_instruction(wave->code, wave->at->offset, instruction);
  size_t length = strlen(fault->text);
  snprintf(fault->text + length, sizeof fault->text - length, " (%.160s)", instruction);
  return WORKGROUP_FAULTED;
}

static void find_id(const struct dispatched_kernel *kernel, uint64_t index, uint32_t id[3]) {
  const uint64_t row = index / kernel->workgroups[0];
  id[0] = index % kernel->workgroups[0];
  id[1] = row % kernel->workgroups[1];
  id[2] = row / kernel->workgroups[1];
}

static bool start(struct workgroup *workgroup) {
  const struct dispatched_kernel *kernel = workgroup->kernel;
  struct group_shared *group = &workgroup->shared;
  find_id(kernel, workgroup->index, group->id);
  kernel_start_waves(kernel, group);
  const struct step *entry = steps_at(kernel->launch.code, kernel->entry, kernel->launch.checks_races);
  for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
    wave->at = entry;
    wave->code = kernel->launch.code;
    wave->image = (uintptr_t)wave->code->image;
    wave->call_depth = 0;
  }
  group->ready = (1ULL << group->wave_count) - 1;
  if (group->lds_log)
    lds_fill_with_junk(group);
  return entry;
}

enum progress workgroup_run(struct workgroup *workgroup, uint64_t *instructions, uint64_t limit) {
  struct group_shared *group = &workgroup->shared;
  if (!group->ready && !start(workgroup)) {
    group->fault =
        (struct kernel_fault){.kind = KERNEL_FAULT_LAUNCH, .text = "cannot start: the host is out of memory"};
    return WORKGROUP_FAULTED;
  }
  uint32_t loaded_mode = 0;
  for (;;) {
    bool all_slept = true;
    FOR_EACH_LANE_OF(group->ready, i) {
      struct wave *wave = &workgroup->waves[i];
      if (wave->mxcsr != loaded_mode)
        load_mxcsr(wave->mxcsr);
      enum stop stop = take_turn(wave, instructions);
      loaded_mode = wave->mxcsr;
      if (stop == STOP_FAULT)
        return add_instruction_to_fault(wave);
      all_slept &= stop == STOP_SLEEP || stop == STOP_RETRY;
      group->ready &= ~((uint32_t)(stop == STOP_BARRIER || stop == STOP_END) << i);
      workgroup->at_barrier |= (uint32_t)(stop == STOP_BARRIER) << i;
    }
    if (!group->ready) {
      group->ready = workgroup->at_barrier;
      workgroup->at_barrier = 0;
      if (group->lds_log)
        lds_log_clear(group);
    }
    if (!group->ready)
      return WORKGROUP_ENDED;
    if (all_slept)
      return WORKGROUP_WAITING;
    if (*instructions >= limit)
      return WORKGROUP_BUSY;
  }
}
