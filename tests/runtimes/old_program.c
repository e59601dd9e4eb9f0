// A program from before HIP 7.0. It prints the HIP library that it runs on, and its argument says what it
// does.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int tolerate_a_failure(void) {
  void *memory = NULL;
  if (hipMalloc(&memory, (size_t)1 << 44) != hipSuccess)
    puts("skipped");
  return hipDeviceSynchronize() != hipSuccess || hipGetLastError() != hipSuccess;
}

static int use_hiprtc(void) {
  hiprtcProgram program = NULL;
  if (hiprtcCreateProgram(&program, "__global__ void k() {}", "k.hip", 0, NULL, NULL) != HIPRTC_SUCCESS)
    return 1;
  puts(hiprtcGetErrorString(hiprtcDestroyProgram(&program)));
  return 0;
}

static int ask_about_a_pointer(void) {
  void *memory = NULL;
  hipPointerAttribute_t attributes;
  return hipMalloc(&memory, 64) != hipSuccess || hipPointerGetAttributes(&attributes, memory) != hipSuccess;
}

#if HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR < 7
hipError_t destroy_surface(void *surface) __asm__("_Z23hipDestroySurfaceObjectP13__hip_surface");
#else
#define destroy_surface hipDestroySurfaceObject
#endif

static int open_by_names(char **names) {
  for (; *names; names++)
    if (!dlopen(*names, RTLD_NOW)) {
      puts(dlerror());
      return 1;
    }
  return 0;
}

static int count_hip_libraries(void) {
  FILE *maps = fopen("/proc/self/maps", "re");
  int count = 0;
  for (char line[4096]; maps && fgets(line, sizeof line, maps);)
    count += strstr(line, " r-xp ") && strstr(line, "libamdhip64");
  if (maps)
    fclose(maps);
  return count;
}

int main(int count, char **arguments) {
  const char *task = count > 1 ? arguments[1] : "";
  if (strcmp(task, "exec") == 0)
    return execv(arguments[2], arguments + 2);
  if (strcmp(task, "open") == 0 && open_by_names(arguments + 2))
    return 1;
  int version = 0;
  if (hipRuntimeGetVersion(&version) != hipSuccess)
    return 1;
  printf("HIP %d, in %d library\n", version / 10000000, count_hip_libraries());
  return strcmp(task, "tolerate") == 0  ? tolerate_a_failure()
         : strcmp(task, "hiprtc") == 0  ? use_hiprtc()
         : strcmp(task, "pointer") == 0 ? ask_about_a_pointer()
         : strcmp(task, "surface") == 0 ? destroy_surface(NULL) != hipSuccess
                                        : 0;
}
