// Fails, succeeds and reads: directly, through function pointers, and mixed with dlsym. Prints the three
// answers.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>

static hipError_t (*volatile allocate)(void **, size_t) = hipMalloc;
static hipError_t (*volatile get_device)(int *) = hipGetDevice;
static hipError_t (*volatile get_error)(void) = hipGetLastError;

int main(void) {
  const size_t too_much = (size_t)1 << 40;
  void *pointer = NULL;
  int device = 0;

  (void)hipMalloc(&pointer, too_much);
  (void)hipGetDevice(&device);
  int direct = hipGetLastError();

  (void)allocate(&pointer, too_much);
  (void)get_device(&device);
  int indirect = get_error();

  void *runtime = dlopen("libamdhip64.so", RTLD_LAZY);
  hipError_t (*looked_up)(int *) = dlsym(runtime, "hipGetDevice");
  (void)hipMalloc(&pointer, too_much);
  (void)looked_up(&device);
  int mixed = get_error();

  printf("[%d, %d, %d]\n", direct, indirect, mixed);
  return 0;
}
