// Uses HIP from a constructor, which runs before that of a preload named earlier.
#include <hip/hip_runtime_api.h>
#include <stdio.h>

__attribute__((constructor)) static void use_hip(void) {
  int device = 0;
  (void)hipSetDevice(99);
  (void)hipGetDevice(&device);
  printf("[%d]\n", hipGetLastError());
  fflush(stdout);
}
