// shapes NAME [--fixed]: small programs that end with 0 on HIP 6.4, some of which 7 breaks. A comment with a
// shape's name marks the line that its finding must point at.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <map>
#include <string>
#include <thread>

namespace {

bool is_fixed;

__global__ void idle() {
}

void require(hipError_t result) {
  if (result != hipSuccess)
    std::exit(2);
}

hipStream_t new_stream() {
  hipStream_t stream = nullptr;
  require(hipStreamCreate(&stream));
  return stream;
}

bool capture_ends_well(hipStream_t stream) {
  hipGraph_t graph = nullptr;
  return hipStreamEndCapture(stream, &graph) == hipSuccess;
}

bool watchdog() {
  hipStream_t stream = new_stream();
  hipEvent_t done = nullptr;
  require(hipEventCreate(&done));
  require(hipEventRecord(done, new_stream()));
  require(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal)); // begins watchdog
  std::thread([done] {
    hipStreamCaptureMode mode = is_fixed ? hipStreamCaptureModeRelaxed : hipStreamCaptureModeGlobal;
    require(hipThreadExchangeStreamCaptureMode(&mode));
    if (hipEventQuery(done) != hipSuccess) // watchdog
      (void)hipGetLastError();
  }).join();
  return capture_ends_well(stream);
}

bool finalizer() {
  hipStream_t stream = new_stream();
  if (!is_fixed)
    require(hipStreamDestroy(stream));      // begins finalizer
  if (hipStreamQuery(stream) != hipSuccess) // finalizer
    (void)hipGetLastError();
  return true;
}

bool reset() {
  hipStream_t stream = new_stream();
  require(hipDeviceReset()); // begins reset
  void *memory = nullptr;
  if (hipMallocAsync(&memory, 1, is_fixed ? nullptr : stream) != hipSuccess) // reset
    (void)hipGetLastError();
  return true;
}

bool reset_of_another_device() {
  require(hipSetDevice(1));
  hipStream_t stream = new_stream();
  require(hipSetDevice(0));
  require(hipDeviceReset());
  if (hipStreamWaitEvent(stream, nullptr, 0) != hipSuccess)
    (void)hipGetLastError();
  return true;
}

bool tuner_by_code() {
  idle<<<1, 2048>>>(); // tuner_by_code
  return hipGetLastError() == hipErrorInvalidValue;
}

__attribute__((noinline)) hipError_t try_block(unsigned threads) {
  idle<<<1, threads>>>();
  return hipGetLastError();
}

bool tuner_with_helper() {
  return try_block(2048) == hipErrorInvalidValue; // tuner_with_helper
}

bool tuner_by_both_codes() {
  idle<<<1, 2048>>>();
  const hipError_t error = hipGetLastError();
  return error == hipErrorInvalidValue || error == hipErrorInvalidConfiguration;
}

bool tuner_by_failure() {
  idle<<<1, 2048>>>();
  return hipGetLastError() != hipSuccess;
}

// The old code has another cause here, and 7 gives it too.
bool tuner_of_shared_memory() {
  idle<<<1, 1, 1 << 20>>>();
  return hipGetLastError() == hipErrorInvalidValue;
}

bool loader_by_code() {
  hipModule_t module = nullptr;
  if (hipModuleLoad(&module, "empty") != hipErrorInvalidValue) // loader_by_code
    return false;
  (void)hipGetLastError();
  return true;
}

// Leaves a failure stored, but only before 7.
bool free_null() {
  if (hipFreeAsync(nullptr, new_stream()) != hipSuccess)
    idle<<<1, 1>>>();
  return hipGetLastError() == hipSuccess;
}

// The same, but only before 6.
bool probe_host_memory() {
  hipPointerAttribute_t attributes[2] = {}; // room for a later release's layout
  if (hipPointerGetAttributes(attributes, attributes) != hipSuccess)
    idle<<<1, 1>>>();
  return hipGetLastError() == hipSuccess;
}

// The new stream is likely to have the old one's address, and the failure is about the event.
bool reused_address() {
  for (int i = 0; i < 20; i++) {
    hipStream_t stream = new_stream();
    if (hipStreamWaitEvent(stream, nullptr, 0) != hipSuccess)
      (void)hipGetLastError();
    require(hipStreamDestroy(stream));
  }
  return true;
}

// Refused by 6.4 as well.
bool allocation_in_capture() {
  hipStream_t stream = new_stream();
  require(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  void *memory = nullptr;
  if (hipMalloc(&memory, 1) != hipSuccess) // allocation_in_capture
    (void)hipGetLastError();
  return !capture_ends_well(stream);
}

} // namespace

int main(int count, char **arguments) {
#define SHAPE(name) \
  { #name, name }
  const std::map<std::string, bool (*)()> shapes = {SHAPE(watchdog),
                                                    SHAPE(finalizer),
                                                    SHAPE(reset),
                                                    SHAPE(reset_of_another_device),
                                                    SHAPE(tuner_by_code),
                                                    SHAPE(tuner_with_helper),
                                                    SHAPE(tuner_by_both_codes),
                                                    SHAPE(tuner_by_failure),
                                                    SHAPE(tuner_of_shared_memory),
                                                    SHAPE(loader_by_code),
                                                    SHAPE(free_null),
                                                    SHAPE(probe_host_memory),
                                                    SHAPE(reused_address),
                                                    SHAPE(allocation_in_capture)};
  const auto shape = shapes.find(count > 1 ? arguments[1] : "");
  is_fixed = count > 2;
  return shape != shapes.end() && shape->second() ? EXIT_SUCCESS : EXIT_FAILURE;
}
