// repeat COUNT DEPTH: fails, succeeds and reads COUNT times, spread over 2^DEPTH different stacks.
#include <hip/hip_runtime_api.h>
#include <stdlib.h>

static volatile int stale_reads;

// NOLINTNEXTLINE(misc-no-recursion): each path through the recursion is another stack
__attribute__((noinline)) static void descend(long path, long depth) {
  int device = 0;
  if (depth == 0) {
    if (hipSetDevice(99) == hipSuccess)
      abort();
    (void)hipGetDevice(&device);
    stale_reads += hipGetLastError() != hipSuccess;
  } else if (path % 2) {
    descend(path / 2, depth - 1);
    __asm__ volatile("# odd"); // keeps the two calls apart
  } else {
    descend(path / 2, depth - 1);
    __asm__ volatile("# even");
  }
}

int main(int argc, char **argv) {
  long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
  for (long i = 0; i < count; i++)
    descend(i, strtol(argv[2], NULL, 10));
  return stale_reads != count;
}
