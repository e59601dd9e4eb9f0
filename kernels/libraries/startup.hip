// A library that takes any stored error for a sign that HIP cannot be used.
#include <hip/hip_runtime.h>

extern "C" {
bool startup_succeeded;
}

__attribute__((constructor)) static void start_up() {
  startup_succeeded = hipGetLastError() == hipSuccess; // reader
}
