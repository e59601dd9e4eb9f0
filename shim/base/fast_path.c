#include "shim/base/fast_path.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "shim/base/functions.h"
#include "shim/base/layout.h"
#include "shim/base/lock.h"
#include "shim/base/memory.h"
#include "shim/base/system.h"

enum { REGIONS = 1 << 16, REGION_PAGES = 1 << (32 - PAGE_SHIFT) };

// A byte for each page of 4 GiB of addresses. Memory is spent only on the parts that are written.
struct region {
  _Atomic uint8_t is_admitted[REGION_PAGES];
  struct region *next;
};

// These three are what the wrappers read.
void *_Atomic direct_targets[FUNCTION_COUNT]; // NULL for the slow path
_Atomic bool reads_are_passed_on;
struct known_callers {
  _Atomic uintptr_t distances[REGIONS]; // of each region from `no_pages`, so that a missing one needs no test
  uint8_t no_pages[REGION_PAGES];
} known_callers;

_Static_assert(offsetof(struct known_callers, no_pages) == CALLERS_NO_PAGES, "layout.h is out of step");

static void *const *open_targets;
static _Atomic uint8_t slow_path_reasons[FUNCTION_COUNT];
static struct region *regions;
static _Atomic unsigned generation;

static void update(int function) {
  void *target = open_targets && !slow_path_reasons[function] ? open_targets[function] : NULL;
  atomic_store_explicit(&direct_targets[function], target, memory_order_release);
}

void fast_path_disable(int function, enum slow_path_reason reason, bool is_disabled) {
  process_lock();
  slow_path_reasons[function] =
      (uint8_t)(is_disabled ? slow_path_reasons[function] | reason : slow_path_reasons[function] & ~reason);
  update(function);
  process_unlock();
}

bool fast_path_is_disabled_only_for(int function, enum slow_path_reason reason) {
  return slow_path_reasons[function] == reason;
}

void fast_path_open(void *const *targets, bool runtime_has_rule) {
  process_lock();
  open_targets = targets;
  reads_are_passed_on = runtime_has_rule;
  for (int function = 0; function < FUNCTION_COUNT; function++)
    update(function);
  process_unlock();
}

void fast_path_check_reads(void) {
  reads_are_passed_on = false;
}

static struct region *region_of(uintptr_t address) {
  _Atomic uintptr_t *distance = &known_callers.distances[(address >> 32) % REGIONS];
  struct region *added = *distance ? NULL : memory_map(sizeof *added);
  if (added) {
    added->next = regions;
    regions = added;
    *distance = (uintptr_t)added - (uintptr_t)known_callers.no_pages;
  }
  return *distance ? (struct region *)((uintptr_t)known_callers.no_pages + *distance) : NULL;
}

void fast_path_admit_caller(uintptr_t address, unsigned generation_before) {
  process_lock();
  struct region *region = generation_before == generation ? region_of(address) : NULL;
  if (region)
    region->is_admitted[(address >> PAGE_SHIFT) % REGION_PAGES] = true;
  process_unlock();
}

void fast_path_forget_callers(void) {
  process_lock();
  generation++;
  for (struct region *region = regions; region; region = region->next)
    if (system_call(SYS_madvise, region->is_admitted, REGION_PAGES, MADV_DONTNEED) != 0)
      for (size_t page = 0; page < REGION_PAGES; page++) // the program has locked its memory
        atomic_store_explicit(&region->is_admitted[page], false, memory_order_relaxed);
  process_unlock();
}

unsigned fast_path_generation(void) {
  return generation;
}
