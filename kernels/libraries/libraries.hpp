// The shared libraries of the cases that cross a module's boundary.
#pragma once

#include <hip/hip_runtime.h>

// libsolver.so, which is linked to HIP.
hipError_t solver_enable_peer_access();
hipError_t solver_launch(void (*kernel)(unsigned *, unsigned), unsigned *data, unsigned size);

// libtransport.so, which finds HIP's functions with dlsym.
bool transport_connect(bool clear);
