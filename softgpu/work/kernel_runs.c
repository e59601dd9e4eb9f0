#include "kernel_runs.h"

#include "builtin_kernels.h"
#include "softgpu/base/monitor.h"
#include "softgpu/base/objects.h"

#include <inttypes.h>

// A kernel prints a line after this long, and again each time that its age has doubled.
enum { FIRST_PROGRESS_SECONDS = 10 };

// How long a thread sleeps after a slice of a kernel that only waits for the host or for another thread.
enum { NAP_NANOSECONDS = 50000 };

static TAILQ_HEAD(, kernel_run) runs = TAILQ_HEAD_INITIALIZER(runs);
static uint64_t instructions, blocks; // of the kernels that have ended

static bool find_range(void *context, uint64_t address, bool to_write, struct accessible_range *range) {
  const struct kernel_run *run = context;
  monitor_lock();
  bool found = access_find_range(&run->dispatch.accessor, address, to_write, range);
  monitor_unlock();
  return found;
}

static void keep_loaded(struct kernel_run *run, struct executable *executable) {
  for (size_t i = 0; i < run->executable_count; i++)
    if (run->executables[i] == executable)
      return;
  run->executables = allocated(reallocarray(run->executables, run->executable_count + 1, sizeof(void *)));
  run->executables[run->executable_count++] = executable;
  executable->running_kernels++;
}

static struct decoded_code *find_code(void *run, uint64_t address) {
  monitor_lock();
  struct executable *executable = executable_at(address);
  if (executable)
    keep_loaded(run, executable);
  monitor_unlock();
  return executable ? executable->code : NULL;
}

static void count_finding(void *context, const struct kernel_fault *finding) {
  struct kernel_run *run = context;
  monitor_lock();
  events_count(&run->dispatch, finding);
  monitor_unlock();
}

static void wake_host(void *context, uint32_t event) {
  monitor_lock();
  monitor_announce_change();
  monitor_unlock();
}

static uint32_t blocks_in(uint32_t threads, uint16_t block_size) {
  return block_size ? (uint32_t)(((uint64_t)threads + block_size - 1) / block_size) : 0;
}

void kernel_run_start(struct kernel_run *run, const struct kernel *kernel,
                      const hsa_kernel_dispatch_packet_t *packet, uint64_t dispatch_id,
                      struct submission submission) {
  bool is_checked = settings.checks && !kernel_copies_or_fills(kernel);
  struct dispatch dispatch = {
      .kernel = kernel,
      .mark = submission.mark,
      .accessor = {run->route.agent, submission.time, is_checked, packet->kernarg_address,
                   packet->kernarg_address ? kernel_argument_bytes(kernel) / sizeof(uint64_t) : 0},
      .blocks = {blocks_in(packet->grid_size_x, packet->workgroup_size_x),
                 blocks_in(packet->grid_size_y, packet->workgroup_size_y),
                 blocks_in(packet->grid_size_z, packet->workgroup_size_z)},
      .threads = {packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z},
  };
  struct launch launch = {
      .code = kernel->executable->code,
      .packet = packet,
      .queue = run->route.queue,
      .dispatch_id = dispatch_id,
      .checks_bounds = is_checked,
      .checks_races = settings.races,
      .context = run,
      .find_range = find_range,
      .find_code = find_code,
      .interrupt = wake_host,
      .report = count_finding,
  };
  *run = (struct kernel_run){.route = run->route,
                             .grid = allocated(grid_create(&launch)),
                             .dispatch = dispatch,
                             .start_time = nanoseconds_now(),
                             .next_progress_line = (uint64_t)FIRST_PROGRESS_SECONDS * NANOSECONDS_PER_SECOND};
  keep_loaded(run, kernel->executable);
  TAILQ_INSERT_TAIL(&runs, run, link);
}

static bool end_if_due(struct kernel_run *run) {
  if (!run->ending || run->threads)
    return false;
  log_line("%s ended after %" PRIu64 " wave-instructions", run->dispatch.kernel->name,
           grid_instruction_count(run->grid));
  instructions += grid_instruction_count(run->grid);
  blocks += grid_ended_count(run->grid);
  TAILQ_REMOVE(&runs, run, link);
  events_forget(&run->dispatch);
  grid_destroy(run->grid);
  run->grid = NULL;
  for (size_t i = 0; i < run->executable_count; i++)
    run->executables[i]->running_kernels--;
  free(run->executables);
  return true;
}

void kernel_run_interrupt(struct kernel_run *run) {
  if (run->grid) {
    run->ending = true;
    end_if_due(run);
  }
}

static bool has_room(const struct kernel_run *run) {
  return !run->threads || (!run->ending && !run->all_taken && run->threads < grid_workgroup_count(run->grid));
}

struct kernel_run *kernel_run_next(void) {
  struct kernel_run *run = TAILQ_FIRST(&runs);
  while (run && !has_room(run))
    run = TAILQ_NEXT(run, link);
  return run;
}

void kernel_run_join(struct kernel_run *run) {
  run->threads++;
  TAILQ_REMOVE(&runs, run, link);
  TAILQ_INSERT_TAIL(&runs, run, link);
}

static void print_progress_if_due(struct kernel_run *run) {
  uint64_t age = nanoseconds_now() - run->start_time;
  if (age < run->next_progress_line || run->ending)
    return;
  run->next_progress_line = 2 * age;
  monitor_unlock();
  char *name = kernel_readable_name(run->dispatch.kernel);
  print_line("%" PRIu64 " of %" PRIu64 " blocks are done after %" PRIu64 " s, in kernel %s",
             grid_ended_count(run->grid), grid_workgroup_count(run->grid), age / NANOSECONDS_PER_SECOND,
             name);
  free(name);
  monitor_lock();
}

bool kernel_run_slice(struct kernel_run *run) {
  monitor_begin_work();
  enum grid_state state = grid_run(run->grid);
  monitor_end_work();

  run->ending |= state == GRID_DONE || state == GRID_FAULTED;
  events_tell_new(&run->dispatch);
  print_progress_if_due(run);
  if (state == GRID_FAULTED && !run->faulted) {
    run->faulted = true;
    events_tell_rest(&run->dispatch);
    events_tell_fault(&run->dispatch, grid_fault(run->grid));
    monitor_unlock();
    fault_deliver(&run->route, grid_fault(run->grid));
    monitor_lock();
  } else if (state == GRID_WAITING) {
    monitor_wait_for_change(NAP_NANOSECONDS);
  }
  if (run->ending && run->threads == 1)
    events_tell_rest(&run->dispatch);
  run->threads--;
  run->all_taken = state == GRID_TAKEN;
  return end_if_due(run);
}

bool kernels_are_running(void) {
  return !TAILQ_EMPTY(&runs);
}

uint64_t kernels_instruction_count(void) {
  return instructions;
}

uint64_t kernels_block_count(void) {
  uint64_t count = blocks;
  for (const struct kernel_run *run = TAILQ_FIRST(&runs); run; run = TAILQ_NEXT(run, link))
    count += grid_ended_count(run->grid);
  return count;
}

void kernel_runs_forget_threads(void) {
  for (struct kernel_run *run = TAILQ_FIRST(&runs); run; run = TAILQ_NEXT(run, link))
    run->threads = 0;
}
