// Runs raw machine code on the interpreter, without HIP. machine.py writes jobs to it and reads the answers.
// The argument 0 turns AVX2 off.
#include "softgpu/interpreter/interpreter.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xmmintrin.h>

enum { MAX_THREADS = 8, MAX_PRINTED = 100, KERNEL_OBJECT_AT = 4, KERNARG_AT = 5 };

// The image and the memory follow it. The memory is out of bounds from allocated_size on, and the image is a
// second code object from split on.
static struct {
  uint64_t packet[8];
  uint32_t image_size, split, memory_size, allocated_size, threads, slices, checks_races, unused;
} job;

static char *image, *memory;
static struct decoded_code *codes[2];
static _Atomic unsigned interrupts, findings;

static bool find_range(void *context, uint64_t address, bool to_write, struct accessible_range *range) {
  (void)context;
  const uint64_t start = (uintptr_t)memory, end = start + job.allocated_size;
  if (address - start >= job.memory_size) {
    *range = (struct accessible_range){.start = (uintptr_t)image, .size = job.image_size};
    return !to_write && address - range->start < range->size;
  }
  *range = address < end ? (struct accessible_range){.start = start, .size = job.allocated_size}
                         : (struct accessible_range){end, job.memory_size - job.allocated_size, NULL, true};
  return true;
}

static struct decoded_code *find_code(void *context, uint64_t address) {
  (void)context;
  return address - (uintptr_t)image < job.image_size ? codes[address - (uintptr_t)image >= job.split] : NULL;
}

static void interrupt(void *context, uint32_t event) {
  (void)context;
  interrupts += event;
}

// From the start of the memory, the LDS or the scratch memory.
static int64_t offset_of(uint64_t address) {
  return address >> 32 >= SHARED_APERTURE_HIGH ? (int32_t)address : (int64_t)(address - (uintptr_t)memory);
}

static void print_access(const struct kernel_access *access) {
  printf("[%" PRId64 ", [", (int64_t)(access->pc - (uintptr_t)image));
  for (uint32_t i = 0; i < access->caller_count; i++)
    printf("%s%" PRIu64, i ? ", " : "", access->callers[i] - (uintptr_t)image);
  printf("], [%u, %u, %u], %" PRId64 ", %u, %d], ", access->thread[0], access->thread[1], access->thread[2],
         offset_of(access->address), access->size, access->is_write);
}

// A line of JSON, and a line of text.
static void print_fault(const struct kernel_fault *fault) {
  flockfile(stdout);
  printf("[%d, ", fault->kind);
  print_access(&fault->access);
  print_access(&fault->earlier);
  printf("%u, %" PRId64 ", %u, %u]\n%s\n", fault->workgroup[0], offset_of(fault->address), fault->limit,
         fault->count, fault->text);
  funlockfile(stdout);
}

static void report(void *context, const struct kernel_fault *finding) {
  (void)context;
  if (findings++ < MAX_PRINTED)
    print_fault(finding);
}

static void *work(void *grid) {
  enum grid_state state = GRID_RUNNING;
  for (uint32_t slices = 0; slices < job.slices && state != GRID_DONE && state != GRID_FAULTED;
       slices += state != GRID_TAKEN)
    state = grid_run(grid);
  return (void *)state;
}

// Prints the findings and the fault, a line of numbers, and the memory.
static void run_job(void) {
  job.packet[KERNEL_OBJECT_AT] += (uintptr_t)image;
  job.packet[KERNARG_AT] = (uintptr_t)memory;
  codes[0] = decoded_code_create(image, job.split);
  codes[1] = decoded_code_create(image + job.split, job.image_size - job.split);
  interrupts = findings = 0;
  struct grid *grid = grid_create(&(struct launch){
      codes[0], job.packet, .checks_bounds = true, .checks_races = job.checks_races, .find_range = find_range,
      .find_code = find_code, .interrupt = interrupt, .report = report});
  pthread_t threads[MAX_THREADS];
  const uint32_t helpers = job.threads - 1, mode = _mm_getcsr();
  for (uint32_t i = 0; i < helpers; i++)
    pthread_create(&threads[i], NULL, work, grid);
  const enum grid_state state = (uintptr_t)work(grid);
  const bool mode_changed = _mm_getcsr() != mode;
  for (uint32_t i = 0; i < helpers; i++)
    pthread_join(threads[i], NULL);
  if (state == GRID_FAULTED)
    print_fault(grid_fault(grid));
  printf("%d %u %d\n", state, interrupts, mode_changed);
  fwrite(memory, 1, job.memory_size, stdout);
  fflush(stdout);
  grid_destroy(grid);
  decoded_code_destroy(codes[0]);
  decoded_code_destroy(codes[1]);
}

static char *read_block(size_t size) {
  char *block = malloc(size);
  if (!block || fread(block, 1, size, stdin) != size)
    abort();
  return block;
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "0") == 0)
    interpreter_avoid_avx2();
  while (fread(&job, sizeof job, 1, stdin) == 1 && job.threads - 1 < MAX_THREADS) {
    image = read_block(job.image_size);
    memory = read_block(job.memory_size);
    run_job();
    free(image);
    free(memory);
  }
}
