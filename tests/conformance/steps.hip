// Portable HIP: what only AMD's runtime has is looked up by name, or left out when building for NVIDIA.
#include "steps.hpp"

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <optional>

__device__ int device_variable;

__global__ void do_nothing() {
}

namespace {

constexpr size_t BUFFER_BYTES = 4096, OVERSIZED = size_t{1} << 40;
constexpr unsigned TOO_MANY_THREADS = 9999, TOO_MUCH_SHARED = 1 << 20;
constexpr int NO_SUCH_DEVICE = 99, NO_SUCH_ERROR = 12345;

#define MUST(call) must(call, #call)

void must(hipError_t result, const char *call) {
  if (result != hipSuccess) {
    fprintf(stderr, "sequences: %s gave %d\n", call, result);
    _Exit(1);
  }
}

template <class... Arguments> int call_if_present(void *function, Arguments... arguments) {
  return function ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : MISSING;
}

void *find(const char *name) {
  return dlsym(RTLD_DEFAULT, name);
}

void *const ext_get_last_error = find("hipExtGetLastError");
void *const driver_error_string = find("hipDrvGetErrorString");
void *const driver_error_name = find("hipDrvGetErrorName");
const auto hold_queues = reinterpret_cast<void (*)(int)>(find("softhsa_hold"));

// Work goes to one stream and queries to others, since it is a race when unheld work completes.
struct Fixture {
  hipStream_t working, captured, stalled;
  hipEvent_t recorded, before_stall, after_stall;
  void *buffer;
  size_t device_bytes;
};

std::optional<Fixture> current_fixture;
std::vector<void *> allocations;
bool held, capture_open, capture_spoilt;

// Places for results that nobody looks at.
int number;
size_t size;
float milliseconds;
void *pointer;
const char *text;
char host_buffer[BUFFER_BYTES];
hipDeviceProp_t properties;

// Made on first use, and again after a reset of the device.
Fixture &fixture() {
  if (current_fixture)
    return *current_fixture;
  Fixture &made = current_fixture.emplace();
  for (hipStream_t *stream : {&made.working, &made.captured, &made.stalled})
    MUST(hipStreamCreate(stream));
  for (hipEvent_t *event : {&made.recorded, &made.before_stall, &made.after_stall}) {
    MUST(hipEventCreate(event));
    MUST(hipEventRecord(*event, made.stalled));
  }
  MUST(hipMalloc(&made.buffer, BUFFER_BYTES));
  MUST(hipMemGetInfo(&size, &made.device_bytes));
  MUST(hipDeviceSynchronize());
  return made;
}

hipStream_t stream() {
  return capture_open || capture_spoilt ? fixture().captured : fixture().working;
}

void free_allocations() {
  for (void *allocation : allocations)
    MUST(hipFree(allocation));
  allocations.clear();
}

int allocate(size_t bytes) {
  void *allocation = nullptr;
  const hipError_t result = hipMalloc(&allocation, bytes);
  if (result == hipSuccess)
    allocations.push_back(allocation);
  return result;
}

int allocate_and_free() {
  const hipError_t result = hipMalloc(&pointer, 64);
  return result == hipSuccess ? hipFree(pointer) : result;
}

int create_and_destroy_event() {
  hipEvent_t event = nullptr;
  MUST(hipEventCreate(&event));
  return hipEventDestroy(event);
}

// With memory that no pool owns, the free succeeds without replacing the failure before it.
int free_async_after_failure() {
  hipStream_t target = stream();
  MUST(hipMalloc(&pointer, 64));
  static_cast<void>(hipEventRecord(nullptr, target));
  return hipFreeAsync(pointer, target);
}

int copy_rows_async() {
  char *rows = static_cast<char *>(fixture().buffer);
  return hipMemcpy2DAsync(rows, 256, rows + 1024, 256, 64, 2, hipMemcpyDeviceToDevice, stream());
}

int reset() {
  const Fixture &old = fixture();
  free_allocations();
  MUST(hipFree(old.buffer));
  for (hipEvent_t event : {old.recorded, old.before_stall, old.after_stall})
    MUST(hipEventDestroy(event));
  for (hipStream_t each : {old.working, old.captured, old.stalled})
    MUST(hipStreamDestroy(each));
  current_fixture.reset();
  return hipDeviceReset();
}

int chevrons(unsigned blocks, unsigned threads, size_t shared, hipStream_t target) {
  do_nothing<<<blocks, threads, shared, target>>>();
  return NO_RESULT;
}

int launch(unsigned threads, const void *kernel = reinterpret_cast<const void *>(do_nothing)) {
  void *no_arguments[] = {nullptr};
  return hipLaunchKernel(kernel, dim3(1), dim3(threads), no_arguments, 0, stream());
}

int hold() {
  if (!hold_queues)
    return MISSING;
  MUST(hipEventRecord(fixture().before_stall, fixture().stalled));
  // With nothing else under way, no call has a reason to wait for the held queues.
  MUST(hipDeviceSynchronize());
  hold_queues(held = true);
  chevrons(1, 1, 0, fixture().stalled);
  return hipEventRecord(fixture().after_stall, fixture().stalled);
}

int release() {
  if (!hold_queues)
    return MISSING;
  hold_queues(held = false);
  return hipDeviceSynchronize();
}

// HIP frees the nodes of a spoilt capture, yet would build on them in that stream's next capture.
void replace_spoilt_stream() {
  if (!capture_spoilt)
    return;
  MUST(hipStreamDestroy(fixture().captured));
  MUST(hipStreamCreate(&fixture().captured));
  capture_spoilt = false;
}

int begin_capture() {
  replace_spoilt_stream();
  capture_open = true;
  return hipStreamBeginCapture(fixture().captured, hipStreamCaptureModeGlobal);
}

int end_capture() {
  hipGraph_t graph = nullptr;
  const hipError_t result = hipStreamEndCapture(fixture().captured, &graph);
  capture_open = false;
  capture_spoilt = result != hipSuccess;
  return capture_spoilt ? result : hipGraphDestroy(graph);
}

int twice(int (*call)()) {
  call();
  return call();
}

template <class Result> int unreported(Result /*result*/) {
  return NO_RESULT;
}

#ifdef __HIP_PLATFORM_AMD__
// The two halves of <<<>>>. A pop with nothing pushed would crash.
thread_local bool pushed;

int push_configuration() {
  pushed = true;
  return __hipPushCallConfiguration(dim3(1), dim3(1), 0, nullptr);
}

int pop_configuration() {
  if (!pushed)
    push_configuration();
  pushed = false;
  dim3 blocks, threads;
  hipStream_t target = nullptr;
  return __hipPopCallConfiguration(&blocks, &threads, &size, &target);
}
#endif

} // namespace

#define STEP(name, weight, where, ...)                       \
  {                                                          \
    name, weight, where, []() -> int { return __VA_ARGS__; } \
  }

// Costly steps have low weights. The weights add up to about 10,000.
const std::vector<Step> steps = {
    STEP("get", 1300, ANYWHERE, hipGetLastError()),
    STEP("peek", 1000, ANYWHERE, hipPeekAtLastError()),
    STEP("ext", 1100, ANYWHERE, call_if_present(ext_get_last_error)),

    // Successes.
    STEP("ok", 700, ANYWHERE, hipGetDevice(&number)),
    STEP("device_count", 200, ANYWHERE, hipGetDeviceCount(&number)),
    STEP("version", 100, ANYWHERE, hipRuntimeGetVersion(&number)),
    STEP("switch_device", 60, ANYWHERE, unreported(hipSetDevice(1)), hipSetDevice(0)),
    STEP("memory_info", 100, ANYWHERE, hipMemGetInfo(&size, &size)),
    STEP("malloc", 20, ANYWHERE, allocate(64)),
    STEP("malloc_free", 15, UNLESS_BUSY, allocate_and_free()),
    STEP("free_null", 60, UNLESS_BUSY, hipFree(nullptr)),
    STEP("event", 60, ANYWHERE, create_and_destroy_event()),
    STEP("memset", 8, UNLESS_BUSY, hipMemset(fixture().buffer, 0, 64)),
    STEP("memcpy", 8, UNLESS_BUSY, hipMemcpy(fixture().buffer, host_buffer, 64, hipMemcpyHostToDevice)),
    // HIP 5.2 waits for the GPU whenever its buffer of fill patterns wraps around.
    STEP("memset_async", 15, UNLESS_BUSY, hipMemsetAsync(fixture().buffer, 0, 64, stream())),
    STEP("memcpy_async", 8, UNLESS_BUSY,
         hipMemcpyAsync(fixture().buffer, host_buffer, 64, hipMemcpyHostToDevice, stream())),
    STEP("record", 8, ANYWHERE, hipEventRecord(fixture().recorded, stream())),
    STEP("sync_device", 20, UNLESS_BUSY, hipDeviceSynchronize()),
    STEP("sync_stream", 20, UNLESS_BUSY, hipStreamSynchronize(stream())),
    STEP("reset", 1, 1U << IDLE | OTHER_THREADS, reset()),

    // Failures.
    STEP("oom", 500, ANYWHERE, allocate(OVERSIZED)),
    STEP("bad_device", 400, ANYWHERE, hipSetDevice(NO_SUCH_DEVICE)),
    STEP("null_argument", 250, ANYWHERE, hipGetDevice(nullptr)),
    STEP("free_bad", 80, UNLESS_BUSY, hipFree(host_buffer)),
    STEP("memset_null", 80, ANYWHERE, hipMemsetAsync(nullptr, 0, 64, stream())),
    STEP("bad_direction", 60, UNLESS_BUSY,
         hipMemcpy(fixture().buffer, host_buffer, 64, static_cast<hipMemcpyKind>(7))),
    STEP("bad_handle", 100, ANYWHERE, hipEventRecord(nullptr, stream())),
    STEP("bad_symbol", 60, ANYWHERE, hipGetSymbolAddress(&pointer, static_cast<const void *>(&number))),
    STEP("unregister_bad", 30, UNLESS_BUSY, hipHostUnregister(host_buffer)),
    STEP("peer_twice", 150, ANYWHERE, twice([]() -> int { return hipDeviceEnablePeerAccess(1, 0); })),

    // Results that are returned but not stored.
    STEP("event_null", 300, ANYWHERE, hipEventCreate(nullptr)),
    STEP("graph_null", 100, ANYWHERE, hipGraphInstantiate(nullptr, nullptr, nullptr, nullptr, 0)),
    STEP("copy_rows_async", 60, IN_CAPTURE | OTHER_THREADS, copy_rows_async()),
    STEP("failure_free_async", 8, 1U << IDLE | OTHER_THREADS, free_async_after_failure()),
    STEP("error_string", 60, ANYWHERE, unreported(hipGetErrorString(hipErrorInvalidValue))),
    STEP("error_name", 60, ANYWHERE, unreported(hipGetErrorName(hipErrorInvalidValue))),
    STEP("driver_error_string", 60, ANYWHERE, call_if_present(driver_error_string, 1, &text)),
    STEP("driver_error_name", 60, ANYWHERE, call_if_present(driver_error_name, 1, &text)),
    STEP("driver_error_string_bad", 40, ANYWHERE, call_if_present(driver_error_string, NO_SUCH_ERROR, &text)),
    STEP("driver_error_name_bad", 40, ANYWHERE, call_if_present(driver_error_name, NO_SUCH_ERROR, &text)),

    // Calls within which the runtime calls its own functions.
    STEP("oom_when_full", 40, ANYWHERE, allocate(fixture().device_bytes)),
    STEP("choose_device", 20, ANYWHERE, hipChooseDevice(&number, &properties)),
    STEP("pitch_oom", 60, ANYWHERE, hipMallocPitch(&pointer, &size, 1 << 20, 1 << 20)),
    STEP("symbol_copy", 8, UNLESS_BUSY,
         hipMemcpyToSymbol(HIP_SYMBOL(device_variable), &number, sizeof number)),

    // Launches.
    STEP("<<<1,1>>>", 60, ANYWHERE, chevrons(1, 1, 0, stream())),
    STEP("<<<null_stream>>>", 10, ANYWHERE, chevrons(1, 1, 0, nullptr)),
    STEP("<<<1,9999>>>", 120, ANYWHERE, chevrons(1, TOO_MANY_THREADS, 0, stream())),
    STEP("<<<0,1>>>", 60, ANYWHERE, chevrons(0, 1, 0, stream())),
    STEP("<<<1,0>>>", 60, ANYWHERE, chevrons(1, 0, 0, stream())),
    STEP("<<<1,1,1MiB>>>", 120, ANYWHERE, chevrons(1, 1, TOO_MUCH_SHARED, stream())),
    STEP("launch", 30, ANYWHERE, launch(1)),
    STEP("launch_9999", 80, ANYWHERE, launch(TOO_MANY_THREADS)),
    STEP("launch_null", 120, ANYWHERE, launch(1, nullptr)),
#ifdef __HIP_PLATFORM_AMD__
    STEP("push", 80, ANYWHERE, push_configuration()),
    STEP("pop", 80, ANYWHERE, pop_configuration()),
#endif

    // Work that is not ready.
    STEP("hold", 40, 1U << IDLE | OTHER_THREADS, hold()),
    STEP("release", 300, 1U << BUSY | OTHER_THREADS, release()),
    STEP("query_stream", 300, 1U << BUSY | OTHER_THREADS, hipStreamQuery(fixture().stalled)),
    STEP("query_event", 500, ANYWHERE, hipEventQuery(fixture().after_stall)),
    STEP("elapsed", 300, ANYWHERE,
         hipEventElapsedTime(&milliseconds, fixture().before_stall, fixture().after_stall)),

    // Stream capture.
    STEP("capture", 150, 1U << IDLE | 1U << ABANDONED, begin_capture()),
    STEP("end_capture", 400, IN_CAPTURE, end_capture()),
    STEP("query_captured", 200, IN_CAPTURE | OTHER_THREADS, hipStreamQuery(fixture().captured)),
};

void enter_context(Context context) {
  if (context == BUSY)
    hold();
  if (context >= CAPTURING)
    begin_capture();
  if (context >= INVALIDATED) {
    // Releases differ in which of these spoils a capture.
    allocate(64);
    unreported(hipMemset(fixture().buffer, 0, 64));
  }
  if (context == ABANDONED)
    end_capture();
}

Context observe_context() {
  if (!capture_open)
    return held ? BUSY : capture_spoilt ? ABANDONED : IDLE;
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  MUST(hipStreamIsCapturing(fixture().captured, &status));
  return status == hipStreamCaptureStatusActive ? CAPTURING : INVALIDATED;
}

void start_afresh() {
  if (held)
    release();
  if (capture_open)
    end_capture();
  replace_spoilt_stream();
  free_allocations();
  fixture();
  unreported(hipGetLastError());
  call_if_present(ext_get_last_error);
}
