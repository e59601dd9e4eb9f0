#include "libraries.hpp"

#include <dlfcn.h>

bool transport_connect(bool clear) {
  void *runtime = dlopen("libamdhip64.so", RTLD_NOW);
  if (!runtime)
    return false;
  const auto enable =
      reinterpret_cast<decltype(&hipDeviceEnablePeerAccess)>(dlsym(runtime, "hipDeviceEnablePeerAccess"));
  const auto get_last_error = reinterpret_cast<decltype(&hipGetLastError)>(dlsym(runtime, "hipGetLastError"));

  const hipError_t enabled = enable(1, 0); // origin
  if (enabled != hipErrorPeerAccessAlreadyEnabled)
    return enabled == hipSuccess;
  if (clear)
    (void)get_last_error();
  return true;
}
