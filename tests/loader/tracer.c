// Another preload, as profilers are written: it finds what it wraps by RTLD_NEXT, or by a handle.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <unistd.h>

int traced_calls;

hipError_t hipGetDevice(int *device) {
  hipError_t (*real)(int *) = dlsym(dlopen("libamdhip64.so", RTLD_LAZY), "hipGetDevice");
  traced_calls++;
  return real(device);
}

pid_t getppid(void) {
  pid_t (*real)(void) = dlsym(RTLD_NEXT, "getppid");
  pid_t (*versioned)(void) = dlvsym(RTLD_NEXT, "getppid", "GLIBC_2.2.5");
  traced_calls++;
  return real == versioned && real != getppid ? real() : -1;
}
