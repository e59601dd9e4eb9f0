// Two stale reads in one function; the arguments choose which of them happen.
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <string.h>

static inline __attribute__((always_inline)) void check(void) {
  if (hipSetDevice(0) == hipSuccess && hipGetLastError() != hipSuccess)
    puts("stale");
}

__attribute__((noinline)) static void probe(const char *which) {
  if (strchr(which, 'a') && hipSetDevice(1001) != hipSuccess)
    check(); // after a
  if (strchr(which, 'b') && hipSetDevice(1002) != hipSuccess)
    check(); // after b
}

int main(int argc, char **argv) {
  probe(argc > 1 ? argv[1] : "ab");
  return 0;
}
