// What hipcc makes of a program with one kernel. The tests write their own bundle into a copy of it.
#include <hip/hip_runtime_api.h>
#include <stdio.h>

enum { THREADS = 96 };

void **register_bundle(const void *wrapper) __asm__("__hipRegisterFatBinary");
void register_kernel(void **module, const void *handle, const char *function, const char *name, int limit,
                     void *thread, void *block, void *threads, void *blocks,
                     int *warp_size) __asm__("__hipRegisterFunction");

__attribute__((section(".hip_fatbin"), aligned(4096))) const char bundle[64 << 10] =
    "the place for the bundle";

static const struct {
  uint32_t magic, version;
  const void *bundle, *unused;
} wrapper __attribute__((section(".hipFatBinSegment"))) = {0x48495046, 1, bundle, NULL};

int main(void) {
  static const char kernel;
  register_kernel(register_bundle(&wrapper), &kernel, "sum_wave", "sum_wave", -1, NULL, NULL, NULL, NULL,
                  NULL);

  int *memory = NULL, sums[THREADS], warp_size = 0, units = 0;
  void *arguments[] = {&memory};
  if (hipMalloc((void **)&memory, sizeof sums) || hipMemset(memory, 0, sizeof sums) ||
      hipLaunchKernel(&kernel, (dim3){1, 1, 1}, (dim3){THREADS, 1, 1}, arguments, 0, NULL) ||
      hipMemcpy(sums, memory, sizeof sums, hipMemcpyDeviceToHost) ||
      hipDeviceGetAttribute(&warp_size, hipDeviceAttributeWarpSize, 0) ||
      hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0))
    return 1;
  printf("warp=%d units=%d sum=%d", warp_size, units, sums[0]);
  return 0;
}
