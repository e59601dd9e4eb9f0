#include "kernel_runs.h"

#include "softgpu/base/monitor.h"
#include "softgpu/base/objects.h"
#include "softgpu/memory/address_map.h"
#include "softgpu/memory/pages.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

// How long a thread sleeps after a slice of a kernel that only waits for the host or for another thread.
enum { NAP_NANOSECONDS = 50000 };

static TAILQ_HEAD(, kernel_run) runs = TAILQ_HEAD_INITIALIZER(runs);
static uint64_t instructions;

// The program may have unmapped or protected memory that it has registered. To find out without a SIGSEGV,
// this asks Linux for a futex operation that reads the word, or that ORs 0 into it.
static bool host_allows(uint64_t address, bool to_write) {
  const int unused = 0, operation = (to_write ? FUTEX_WAKE_OP : FUTEX_CMP_REQUEUE) | FUTEX_PRIVATE_FLAG;
  const uint64_t word = address & ~3ULL;
  return syscall(SYS_futex, to_write ? (uintptr_t)&unused : word, operation, 0, 0L,
                 to_write ? word : (uintptr_t)&unused, FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0 ||
         errno != EFAULT;
}

static bool find_range(void *context, uint64_t address, bool to_write, struct accessible_range *found) {
  const struct range *range = NULL;
  monitor_lock();
  for (enum range_kind kind = 0; kind < RANGE_KINDS && !range; kind++)
    range = address_map_find(kind, address);
  if (range && range->kind == RANGE_PINNED && !host_allows(address, to_write))
    range = NULL;
  if (range)
    *found = (struct accessible_range){.start = page_start(range->base),
                                       .size = bytes_in_pages(range->base, range->size)};
  monitor_unlock();
  return range != NULL;
}

static void wake_host(void *context, uint32_t event) {
  monitor_lock();
  monitor_announce_change();
  monitor_unlock();
}

void kernel_run_start(struct kernel_run *run, const struct kernel *kernel,
                      const hsa_kernel_dispatch_packet_t *packet, uint64_t dispatch_id) {
  struct launch launch = {
      .code = kernel->executable->code,
      .packet = packet,
      .queue = run->route.queue,
      .dispatch_id = dispatch_id,
      .find_range = find_range,
      .interrupt = wake_host,
  };
  *run = (struct kernel_run){.route = run->route, .grid = allocated(grid_create(&launch)), .kernel = kernel};
  kernel->executable->running_kernels++;
  TAILQ_INSERT_TAIL(&runs, run, link);
}

static bool end_if_due(struct kernel_run *run) {
  if (!run->ending || run->threads)
    return false;
  log_line("%s ended after %llu wave-instructions", run->kernel->name,
           (unsigned long long)grid_instruction_count(run->grid));
  instructions += grid_instruction_count(run->grid);
  TAILQ_REMOVE(&runs, run, link);
  grid_destroy(run->grid);
  run->grid = NULL;
  run->kernel->executable->running_kernels--;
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

bool kernel_run_slice(struct kernel_run *run) {
  monitor_begin_work();
  enum grid_state state = grid_run(run->grid);
  monitor_end_work();

  run->ending |= state == GRID_DONE || state == GRID_FAULTED;
  if (state == GRID_FAULTED && !run->faulted) {
    run->faulted = true;
    monitor_unlock();
    fault_deliver(&run->route, run->kernel, grid_fault(run->grid));
    monitor_lock();
  } else if (state == GRID_WAITING) {
    monitor_wait_for_change(NAP_NANOSECONDS);
  }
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

void kernel_runs_forget_threads(void) {
  for (struct kernel_run *run = TAILQ_FIRST(&runs); run; run = TAILQ_NEXT(run, link))
    run->threads = 0;
}
