#include "libraries.hpp"

hipError_t solver_enable_peer_access() {
  return hipDeviceEnablePeerAccess(1, 0);
}

hipError_t solver_launch(void (*kernel)(unsigned *, unsigned), unsigned *data, unsigned size) {
  kernel<<<(size + 63) / 64, 64>>>(data, size);
  if (const hipError_t launched = hipGetLastError(); launched != hipSuccess) // reader
    return launched;
  return hipDeviceSynchronize();
}
