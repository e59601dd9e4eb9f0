// Shares a kernel's workgroups among the threads that call grid_run.
#include "interpreter.h"

#include "numbers.h"
#include "workgroup.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <xmmintrin.h>

enum {
  SLICE_NANOSECONDS = 1000000,
  CLOCK_INTERVAL = 8192,     // instructions between two looks at the clock
  BATCH_INSTRUCTIONS = 2048, // short workgroups are claimed this much at a time, to spare the shared counter
  START_COST = 16,           // of a workgroup, in instructions
  MAX_RESIDENT_WAVES = 16384,
  MAX_BUSY_TURNS = 64, // slices in which no workgroup ends, after which they may be spinning on later ones
  MAX_WAITS = 16,      // waits in a row, beyond one for each parked workgroup, that end a slice
};

struct grid { // NOLINT(clang-analyzer-optin.performance.Padding): what threads write has its own cache line
  struct dispatched_kernel kernel;
  struct grid_shared shared;
  struct kernel_fault fault;
  atomic_bool faulted;
  atomic_uint parked_count;

  _Alignas(64) _Atomic uint64_t claimed;
  _Atomic uint64_t ended, instructions;
  atomic_uint busy_turns; // since a workgroup has ended
  pthread_mutex_t lock;
  struct workgroup *parked, **parked_end; // those that wait or were interrupted, the oldest first
  bool start_next;                        // whether it is a new workgroup's turn before a parked one's
};

// One call of grid_run.
struct slice {
  struct grid *grid;
  struct workgroup *idle; // memory for the next workgroup
  uint64_t instructions, ended, batch;
  uint64_t deadline, next_look;
  unsigned waits; // in a row
  bool progressed;
};

static void set_fault(struct grid *grid, const struct kernel_fault *fault) {
  pthread_mutex_lock(&grid->lock);
  if (!grid->faulted)
    grid->fault = *fault;
  grid->faulted = true;
  pthread_mutex_unlock(&grid->lock);
}

static void refuse_launch(struct grid *grid, struct refusal refusal) {
  struct kernel_fault fault = {.kind = refusal.kind};
  snprintf(fault.text, sizeof fault.text, "cannot start: %s", refusal.reason);
  set_fault(grid, &fault);
}

struct grid *grid_create(const struct launch *launch) {
  struct grid *grid = aligned_alloc(_Alignof(struct grid), sizeof *grid);
  if (!grid)
    return NULL;
  *grid = (struct grid){.lock = PTHREAD_MUTEX_INITIALIZER, .parked_end = &grid->parked};
  struct refusal refusal = kernel_prepare(&grid->kernel, launch);
  if (refusal.reason)
    refuse_launch(grid, refusal);
  return grid;
}

void grid_destroy(struct grid *grid) {
  for (struct workgroup *next; grid->parked; grid->parked = next) {
    next = grid->parked->next;
    workgroup_release(grid->parked);
  }
  free(grid);
}

static void park(struct grid *grid, struct workgroup *workgroup) {
  pthread_mutex_lock(&grid->lock);
  workgroup->next = NULL;
  *grid->parked_end = workgroup;
  grid->parked_end = &workgroup->next;
  grid->parked_count++;
  pthread_mutex_unlock(&grid->lock);
}

// While workgroups end, the parked ones go first. While they do not, new ones get every other turn.
static struct workgroup *unpark(struct grid *grid, bool stalled) {
  if (!grid->parked_count)
    return NULL;
  pthread_mutex_lock(&grid->lock);
  struct workgroup *workgroup = grid->parked;
  bool has_room = grid->parked_count * grid->kernel.wave_count < MAX_RESIDENT_WAVES;
  if (stalled && grid->start_next && has_room && grid->claimed < grid->kernel.workgroup_count)
    workgroup = NULL;
  grid->start_next = workgroup;
  if (workgroup) {
    grid->parked = workgroup->next;
    if (!grid->parked)
      grid->parked_end = &grid->parked;
    grid->parked_count--;
  }
  pthread_mutex_unlock(&grid->lock);
  if (workgroup) // the host may have freed memory meanwhile
    memset(&workgroup->shared.windows, 0, sizeof workgroup->shared.windows);
  return workgroup;
}

static struct workgroup *workgroup_for(struct slice *slice, uint64_t index, uint64_t end) {
  struct grid *grid = slice->grid;
  struct workgroup *workgroup = slice->idle ? slice->idle : workgroup_acquire(&grid->kernel, &grid->shared);
  slice->idle = NULL;
  if (!workgroup) {
    refuse_launch(grid, (struct refusal){KERNEL_FAULT_LAUNCH, "the host is out of memory"});
    return NULL;
  }
  workgroup->index = index;
  workgroup->end = end;
  return workgroup;
}

static struct workgroup *claim(struct slice *slice) {
  uint64_t count = slice->grid->kernel.workgroup_count;
  uint64_t first = atomic_fetch_add(&slice->grid->claimed, slice->batch);
  if (first >= count)
    return NULL;
  slice->progressed = true;
  slice->waits = 0;
  return workgroup_for(slice, first, LESSER(first + slice->batch, count));
}

// The rest of its batch is parked apart, as the workgroup may be waiting for one of those.
static void set_aside(struct slice *slice, struct workgroup *workgroup) {
  uint64_t rest = workgroup->index + 1, end = workgroup->end;
  workgroup->end = rest;
  park(slice->grid, workgroup);
  if (rest < end && (workgroup = workgroup_for(slice, rest, end)))
    park(slice->grid, workgroup);
}

static bool time_is_up(struct slice *slice) {
  if (slice->instructions < slice->next_look)
    return false;
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  uint64_t now = time.tv_sec * 1000000000ULL + time.tv_nsec;
  if (!slice->deadline)
    slice->deadline = now + SLICE_NANOSECONDS;
  if (now >= slice->deadline || slice->grid->faulted)
    return true;
  slice->next_look = slice->instructions + CLOCK_INTERVAL;
  return false;
}

static enum progress run_workgroup(struct slice *slice, struct workgroup *workgroup) {
  uint64_t before = slice->instructions;
  bool resumed = workgroup->shared.ready;
  enum progress progress;
  do
    progress = workgroup_run(workgroup, &slice->instructions, slice->instructions + CLOCK_INTERVAL);
  while (progress == WORKGROUP_BUSY && !time_is_up(slice));
  bool whole = progress == WORKGROUP_ENDED && !resumed;
  slice->batch = whole ? BATCH_INSTRUCTIONS / (slice->instructions - before + START_COST) + 1 : 1;
  slice->ended += progress == WORKGROUP_ENDED;
  return progress;
}

// Runs a batch to its end, or as far as it gets, and then disposes of it.
static enum progress run_batch(struct slice *slice, struct workgroup *workgroup) {
  enum progress progress;
  do
    progress = run_workgroup(slice, workgroup);
  while (progress == WORKGROUP_ENDED && ++workgroup->index < workgroup->end);

  slice->progressed |= progress != WORKGROUP_WAITING;
  slice->waits = progress == WORKGROUP_WAITING ? slice->waits + 1 : 0;
  if (progress == WORKGROUP_BUSY)
    slice->grid->busy_turns++;
  else if (progress == WORKGROUP_ENDED && slice->grid->busy_turns)
    slice->grid->busy_turns = 0;
  if (progress == WORKGROUP_FAULTED)
    set_fault(slice->grid, &workgroup->shared.fault);
  if (progress != WORKGROUP_ENDED) {
    set_aside(slice, workgroup);
  } else if (slice->idle) {
    workgroup_release(workgroup);
  } else {
    slice->idle = workgroup;
  }
  return progress;
}

enum grid_state grid_run(struct grid *grid) {
  uint32_t callers_mode = _mm_getcsr();
  struct slice slice = {.grid = grid, .batch = 1};
  bool stalled = grid->busy_turns >= MAX_BUSY_TURNS, found_work = true;
  while (!grid->faulted && !time_is_up(&slice) && slice.waits < grid->parked_count + MAX_WAITS) {
    struct workgroup *workgroup = unpark(grid, stalled);
    if (!workgroup)
      workgroup = claim(&slice);
    found_work = workgroup || grid->parked_count;
    if (!workgroup)
      break;
    stalled = run_batch(&slice, workgroup) != WORKGROUP_ENDED;
  }
  load_mxcsr(callers_mode);
  if (slice.idle)
    workgroup_release(slice.idle);

  grid->instructions += slice.instructions;
  uint64_t ended = atomic_fetch_add(&grid->ended, slice.ended) + slice.ended;
  if (grid->faulted)
    return GRID_FAULTED;
  if (ended == grid->kernel.workgroup_count)
    return GRID_DONE;
  if (!found_work)
    return GRID_TAKEN;
  return slice.progressed ? GRID_RUNNING : GRID_WAITING;
}

const struct kernel_fault *grid_fault(const struct grid *grid) {
  return &grid->fault;
}

uint64_t grid_workgroup_count(const struct grid *grid) {
  return grid->kernel.workgroup_count;
}

uint64_t grid_ended_count(const struct grid *grid) {
  return grid->ended;
}

uint64_t grid_instruction_count(const struct grid *grid) {
  return grid->instructions;
}
