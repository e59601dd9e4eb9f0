// Allocates and frees in bulk, and prints what hipMemGetInfo counts as used at the peak and at the end.
//   churn threads THREADS STEPS   racing threads, which free each other's blocks from either device
//   churn many COUNT BYTES        that many live allocations
#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 1 << 20, SLOTS = 256, MAX_THREADS = 64 };

static void *_Atomic slots[SLOTS];
static long steps;

static size_t used_bytes(void) {
  size_t sum = 0;
  for (int device = 0; device < 2; device++) {
    size_t free = 0;
    size_t total = 0;
    if (hipSetDevice(device) != hipSuccess || hipMemGetInfo(&free, &total) != hipSuccess)
      abort();
    sum += total - free;
  }
  return sum;
}

static void *race(void *argument) {
  unsigned seed = (unsigned)(uintptr_t)argument;
  for (long i = 0; i < steps; i++) {
    void *block = NULL;
    (void)hipSetDevice(rand_r(&seed) % 2);
    (void)hipMalloc(&block, BLOCK);
    if (hipFree(atomic_exchange(&slots[rand_r(&seed) % SLOTS], block)) != hipSuccess)
      abort();
  }
  return NULL;
}

static void run_threads(long count) {
  pthread_t threads[MAX_THREADS];
  for (long i = 0; i < count; i++)
    pthread_create(&threads[i], NULL, race, (void *)i);
  for (long i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
  size_t used = used_bytes();
  size_t held = 0;
  for (int i = 0; i < SLOTS; i++)
    held += slots[i] && hipFree(slots[i]) == hipSuccess ? BLOCK : 0;
  printf("[%zu, %zu, %zu]\n", held, used, used_bytes());
}

static void run_many(size_t count, size_t bytes) {
  void **blocks = calloc(count, sizeof *blocks);
  size_t held = 0;
  for (size_t i = 0; i < count; i++)
    held += hipMalloc(&blocks[i], bytes) == hipSuccess ? bytes : 0;
  size_t used = used_bytes();
  for (size_t i = 0; i < count; i++)
    (void)hipFree(blocks[i]);
  free(blocks);
  printf("[%zu, %zu, %zu]\n", held, used, used_bytes());
}

int main(int argc, char **argv) {
  if (argc != 4 || hipInit(0) != hipSuccess)
    return 2;
  long count = strtol(argv[2], NULL, 10);
  steps = strtol(argv[3], NULL, 10);
  if (strcmp(argv[1], "threads") == 0)
    run_threads(count < MAX_THREADS ? count : MAX_THREADS);
  else
    run_many((size_t)count, (size_t)steps);
  return 0;
}
