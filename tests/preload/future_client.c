// future_client STEPS: takes a step for each letter. Prints each result, and how often a debugger would stop.
#include <stdio.h>

int hipGetLastError(void), hipExtGetLastError(void), hipPeekAtLastError(void), hipSetDevice(int device);
int hipDeviceSynchronize(void), hipModuleGetFunction(void), hipTeleport(void);

static int stops;

__attribute__((visibility("default"))) void __hipOnError(const void *information) {
  stops += information != NULL;
}

static void show(int result) {
  printf("%d, ", result);
}

int main(int argc, char **argv) {
  printf("[");
  for (const char *step = argc == 2 ? argv[1] : ""; *step; step++)
    switch (*step) {
    case 'F': show(hipSetDevice(99)); break;
    case 'S': show(hipSetDevice(0)); break;
    case 'D': show(hipDeviceSynchronize()); break;
    case 'M': show(hipModuleGetFunction()); break;
    case 'U': show(hipTeleport()); break;
    case 'G': show(hipGetLastError()); break;
    case 'P': show(hipPeekAtLastError()); break;
    case 'E': show(hipExtGetLastError()); break;
    default: return 2;
    }
  printf("%d]\n", stops);
  return 0;
}
