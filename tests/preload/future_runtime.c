// A mock of a release after 7.2: it is sticky, tells debuggers of each stored failure, and has a function
// that hiperr does not know.
#include <stddef.h>

static _Thread_local int stored, last_call;

void __hipOnError(const void *information) {
  (void)information;
}

static int store(int result) {
  last_call = result;
  if (result) {
    stored = result;
    __hipOnError(&result);
  }
  return result;
}

static int take(int *slot) {
  int held = *slot;
  *slot = 0;
  return held;
}

int hipGetLastError(void) {
  return take(&stored);
}

int hipExtGetLastError(void) {
  return take(&last_call);
}

int hipPeekAtLastError(void) {
  return store(stored);
}

int hipSetDevice(int device) {
  return store(device ? 101 : 0);
}

int hipDeviceSynchronize(void) {
  return store(0);
}

int hipDevicePrimaryCtxSetFlags(void) {
  return store(216);
}

// From 7.14 on, this failure is not stored.
int hipModuleGetFunction(void) {
  return last_call = 500;
}

int hipTeleport(void) {
  return store(1);
}

// By this the release is told.
int hipLaunchKernelExC(void) {
  return store(0);
}
