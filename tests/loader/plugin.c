// A library that is linked with HIP, for a host that is not.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <string.h>

// Each result passes through here, so that no call is a tail call by accident.
static int kept(int result) {
  volatile int copy = result;
  return copy;
}

int oom(void) {
  void *pointer = NULL;
  return hipMalloc(&pointer, (size_t)1 << 40);
}

int bad_device(void) {
  return kept(hipSetDevice(99));
}

int ok(void) {
  int device = 0;
  return hipGetDevice(&device);
}

int get(void) {
  return kept(hipGetLastError());
}

int peek(void) {
  return kept(hipPeekAtLastError());
}

int get_by_tail_call(void) {
  return hipGetLastError();
}

int major_version(void) {
  int version = 0;
  return hipRuntimeGetVersion(&version) == hipSuccess ? version / 10000000 : -1;
}

int get_by_default_lookup(const char *version) {
  hipError_t (*reader)(void) =
      version ? dlvsym(RTLD_DEFAULT, "hipGetLastError", version) : dlsym(RTLD_DEFAULT, "hipGetLastError");
  return kept(reader());
}

int get_by_next_lookup(void) {
  hipError_t (*reader)(void) = dlsym(RTLD_NEXT, "hipGetLastError");
  return kept(reader());
}

// This function does not start the runtime, which would use the loader itself. HIP 5.2 lacks it.
hipError_t hipDrvGetErrorName(hipError_t error, const char **name) __attribute__((weak));

int dlerror_survives_the_first_call(void) {
  if (dlopen("/no/such/library.so", RTLD_NOW))
    return 0;
  const char *name = NULL;
  if (hipDrvGetErrorName(hipSuccess, &name) != hipSuccess)
    return 0;
  const char *message = dlerror();
  return message && strstr(message, "/no/such/library.so");
}
