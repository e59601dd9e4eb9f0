// Runs raw machine code on the interpreter, without HIP. machine.py writes jobs to it and reads the answers.
// The argument 0 turns AVX2 off.
#include "softgpu/interpreter/interpreter.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xmmintrin.h>

enum { MAX_THREADS = 8, KERNEL_OBJECT_AT = 4, KERNARG_AT = 5 };

// The image, which starts with the kernel's descriptor, and the memory follow it.
struct job {
  uint64_t packet[8];
  uint32_t image_size, memory_size, threads, slices;
};

// The memory follows it.
struct answer {
  uint32_t state, interrupts, kind, mode_changed;
  int64_t pc, address; // from the start of the image and of the memory
  char text[256];
};

static struct job job;
static struct answer answer;
static char *image, *memory;

static bool find_range(void *context, uint64_t address, bool to_write, struct accessible_range *range) {
  (void)context;
  bool in_memory = address - (uintptr_t)memory < job.memory_size;
  *range = (struct accessible_range){.start = (uintptr_t)(in_memory ? memory : image),
                                     .size = in_memory ? job.memory_size : job.image_size};
  return address - range->start < range->size && (in_memory || !to_write);
}

static void interrupt(void *context, uint32_t event) {
  (void)context;
  answer.interrupts += event;
}

static void *work(void *grid) {
  enum grid_state state = GRID_RUNNING;
  for (uint32_t slices = 0; slices < job.slices && state != GRID_DONE && state != GRID_FAULTED;
       slices += state != GRID_TAKEN)
    state = grid_run(grid);
  return (void *)state;
}

static void run_job(void) {
  job.packet[KERNEL_OBJECT_AT] += (uintptr_t)image;
  job.packet[KERNARG_AT] = (uintptr_t)memory;
  struct launch launch = {decoded_code_create(image, job.image_size), job.packet, .find_range = find_range,
                          .interrupt = interrupt};
  struct grid *grid = grid_create(&launch);
  pthread_t threads[MAX_THREADS];
  const uint32_t helpers = job.threads - 1, mode = _mm_getcsr();
  for (uint32_t i = 0; i < helpers; i++)
    pthread_create(&threads[i], NULL, work, grid);
  answer.state = (uintptr_t)work(grid);
  answer.mode_changed = _mm_getcsr() != mode;
  for (uint32_t i = 0; i < helpers; i++)
    pthread_join(threads[i], NULL);
  if (answer.state == GRID_FAULTED) {
    const struct kernel_fault *fault = grid_fault(grid);
    answer.kind = fault->kind;
    answer.pc = (int64_t)(fault->pc - (uintptr_t)image);
    answer.address = (int64_t)(fault->address - (uintptr_t)memory);
    memcpy(answer.text, fault->text, sizeof answer.text);
  }
  grid_destroy(grid);
  decoded_code_destroy(launch.code);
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
    answer = (struct answer){0};
    run_job();
    fwrite(&answer, sizeof answer, 1, stdout);
    fwrite(memory, 1, job.memory_size, stdout);
    fflush(stdout);
    free(image);
    free(memory);
  }
}
