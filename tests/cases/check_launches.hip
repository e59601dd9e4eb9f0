// hiperr/check.h from C++, with a handler that returns. Prints what each check reports and leaves stored.
#define HIPERR_ON_FAILURE(error, text) return error
#include <hiperr/check.h>

#include <hip/hip_runtime.h>

template <int, int> __global__ void nothing() {
}

static int evaluations;

static unsigned counted(unsigned value) {
  evaluations++;
  return value;
}

// Like rocPRIM's algorithms, gives whatever is stored after its launch.
static hipError_t library_call(unsigned block) {
  nothing<1, 2><<<1, block>>>();
  return hipGetLastError();
}

template <class Check> static void show(const char *name, Check check) {
  void *large = nullptr;
  (void)hipMalloc(&large, size_t{16} << 40);
  evaluations = 0;
  const hipError_t reported = check();
  printf("%s: %s, %s, %d\n", name, hipGetErrorName(reported), hipGetErrorName(hipGetLastError()),
         evaluations);
}

#define SHOW(name, ...) \
  show(name, [] {       \
    __VA_ARGS__;        \
    return hipSuccess;  \
  })

int main() {
  static void *memory;
  SHOW("good call", HIPERR_CHECK(library_call(counted(1))));
  SHOW("good launch", HIPERR_CHECK_LAUNCH(nothing<1, 2><<<1, counted(1)>>>()));
  SHOW("good launch, waited for", HIPERR_CHECK_LAUNCH_SYNC(nothing<1, 2><<<1, counted(1)>>>()));
  SHOW("tolerated", (void)HIPERR_OUT_OF_MEMORY(hipMalloc(&memory, size_t{counted(16)} << 40)));
  SHOW("not tolerated", (void)HIPERR_OUT_OF_MEMORY(hipMalloc(nullptr, counted(16))));
  SHOW("bad call", HIPERR_CHECK(hipSetDevice(static_cast<int>(counted(9999)))));
  SHOW("bad launch", HIPERR_CHECK_LAUNCH(nothing<1, 2><<<1, counted(9999)>>>()));
  SHOW("bad launch, waited for", HIPERR_CHECK_LAUNCH_SYNC(nothing<1, 2><<<1, counted(9999)>>>()));
}
