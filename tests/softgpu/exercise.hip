// Puts a real runtime to work on the software GPU: its devices, memory, copies and signals.
#include "exercises.hpp"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <iterator>
#include <malloc.h>
#include <thread>

__device__ int initialised_variable = 42;

__global__ void store_one(int *target) {
  *target = 1;
}

namespace {

using Bytes = std::vector<unsigned char>;

Bytes counting(size_t size) {
  Bytes bytes(size);
  std::generate(bytes.begin(), bytes.end(), [next = 0U]() mutable { return next++ % 251; });
  return bytes;
}

void require_usable(void *memory, size_t size) {
  MUST(hipMemset(memory, 7, size));
  REQUIRE(download(static_cast<unsigned char *>(memory), size) == Bytes(size, 7));
}

size_t free_memory() {
  size_t available = 0, total = 0;
  MUST(hipMemGetInfo(&available, &total));
  return available;
}

void describe() {
  int count = 0;
  const hipError_t result = hipGetDeviceCount(&count);
  printf("result=%d devices=%d", result, count);
  if (result == hipSuccess) {
    size_t total = 0;
    MUST(hipDeviceTotalMem(&total, count - 1));
    printf(" mib=%zu", total / MiB);
  }
}

void attributes() {
  int warp_size = 0, has_images = 0;
  MUST(hipDeviceGetAttribute(&warp_size, hipDeviceAttributeWarpSize, 1));
  MUST(hipDeviceGetAttribute(&has_images, hipDeviceAttributeImageSupport, 1));
  printf("warp=%d images=%d", warp_size, has_images);
}

void allocate_on_the_host() {
  void *memory = nullptr;
  printf("result=%d", hipHostMalloc(&memory, argument * MiB));
}

void allocate_mebibytes() {
  void *memory = nullptr;
  const hipError_t result = hipMalloc(&memory, argument * MiB);
  size_t available = 0, total = 0, device_total = 0;
  hipDeviceProp_t properties;
  MUST(hipMemGetInfo(&available, &total));
  MUST(hipDeviceTotalMem(&device_total, 0));
  MUST(hipGetDeviceProperties(&properties, 0));
  REQUIRE(device_total == total && properties.totalGlobalMem == total);
  if (result == hipSuccess)
    require_usable(static_cast<char *>(memory) + (argument - 1) * MiB, MiB);
  printf("result=%d mib=%zu", result, total / MiB);
}

void quota() {
  const size_t size = 600 * MiB;
  void *second = nullptr;
  void *first = allocate(size);
  REQUIRE(hipMalloc(&second, size) == hipErrorOutOfMemory);
  MUST(hipSetDevice(1));
  allocate(size);
  MUST(hipSetDevice(0));
  MUST(hipFree(first));
  allocate(size);
}

void copies() {
  for (const size_t size : {size_t{16}, size_t{1001}, size_t{65536}, 5 * MiB + 3}) {
    Bytes original = counting(size);
    unsigned char *first = allocate(size + 1), *second = allocate(size);
    for (const size_t offset : {0, 1}) {
      MUST(hipMemcpy(first + offset, original.data(), size, hipMemcpyHostToDevice));
      MUST(hipMemset(second, 0, size));
      MUST(hipMemcpy(second, first + offset, size, hipMemcpyDeviceToDevice));
      REQUIRE(download(second, size) == original);
    }
  }
}

void fills() {
  constexpr size_t size = 4096;
  unsigned char *memory = allocate(size);
  require_usable(memory, size);
  Bytes expected(size, 7);
  MUST(hipMemset(memory + 5, 9, 1000));
  std::fill_n(&expected[5], 1000, 9);
  MUST(hipMemsetD32(memory + 2048, 0x04030201, 100));
  for (size_t i = 0; i < 400; i++)
    expected[2048 + i] = 1 + i % 4;
  REQUIRE(download(memory, size) == expected);
}

void rectangles() {
  constexpr size_t pitch = 256, width = 96, rows = 8, size = pitch * rows;
  Bytes original = counting(size), expected(size, 7);
  unsigned char *source = allocate(size), *target = allocate(size);
  MUST(hipMemcpy(source, original.data(), size, hipMemcpyHostToDevice));
  require_usable(target, size);
  MUST(hipMemcpy2D(target, pitch, source, pitch, width, rows, hipMemcpyDeviceToDevice));
  MUST(hipMemset2D(target + 128, pitch, 9, width, rows));
  for (size_t start = 0; start < size; start += pitch) {
    std::copy_n(&original[start], width, &expected[start]);
    std::fill_n(&expected[start + 128], width, 9);
  }
  REQUIRE(download(target, size) == expected);
}

void stream_values() {
  auto *values = allocate<uint64_t>(2 * sizeof(uint64_t));
  hipStream_t stream = new_stream();
  MUST(hipMemsetAsync(values, 0xff, 2 * sizeof *values, stream));
  MUST(hipStreamWriteValue64(stream, &values[0], 0x123456789a, 0));
  MUST(hipStreamWriteValue32(stream, &values[1], 7, 0));
  MUST(hipStreamSynchronize(stream));
  REQUIRE(download(values, 2) == std::vector<uint64_t>({0x123456789a, 0xffffffff00000007}));
}

void pitched() {
  void *rows = nullptr;
  size_t pitch = 0;
  MUST(hipMallocPitch(&rows, &pitch, 300, 4));
  REQUIRE(pitch == 512);
  require_usable(rows, pitch * 4);

  hipPitchedPtr planes = {};
  MUST(hipMalloc3D(&planes, make_hipExtent(100, 4, 2)));
  REQUIRE(planes.pitch == 256);
  require_usable(planes.ptr, planes.pitch * 4 * 2);
}

void kernel_and_variable() {
  int *target = allocate<int>(64);
  MUST(hipMemset(target, 0, 64));
  store_one<<<1, 1>>>(target);
  MUST(hipGetLastError());
  int variable = 0;
  MUST(hipMemcpyFromSymbol(&variable, HIP_SYMBOL(initialised_variable), sizeof variable));
  const char *reason = hook<const char *()>("softhsa_why_kernels_are_skipped")();
  printf("stored=%d variable=%d skipped=%s", download(target, 1)[0], variable, reason ? reason : "no");
}

void hold() {
  hipStream_t stream = new_stream();
  hipEvent_t event = nullptr;
  MUST(hipEventCreate(&event));
  int *target = allocate<int>(4);
  std::atomic<bool> called{false};
  auto callback = [](hipStream_t, hipError_t, void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; };

  hook<void(int)>("softhsa_hold")(1);
  store_one<<<1, 1, 0, stream>>>(target);
  MUST(hipEventRecord(event, stream));
  MUST(hipStreamAddCallback(stream, callback, &called, 0));
  REQUIRE(hipEventQuery(event) == hipErrorNotReady && !called);
  hook<void(int)>("softhsa_hold")(0);
  MUST(hipStreamSynchronize(stream));
  REQUIRE(hipEventQuery(event) == hipSuccess && called);
}

// The callback is still running when main returns.
void late_callback() {
  auto callback = [](hipStream_t, hipError_t, void *) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    printf("callback ");
  };
  atexit([] { printf("exit"); });
  MUST(hipStreamAddCallback(new_stream(), callback, nullptr, 0));
}

void fault() {
  allocate(64);
  printf("taken=%d", hook<int()>("softhsa_fault")());
  printf(" synchronize=%d", hipDeviceSynchronize());
  for (int i = 0; i < 2; i++)
    printf(" get=%d", hipGetLastError());
}

void stream_ordered() {
  hipStream_t stream = new_stream();
  hipMemPoolProps properties = {};
  properties.allocType = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  hipMemPool_t pool = nullptr;
  MUST(hipMemPoolCreate(&pool, &properties));

  void *from_default = nullptr, *from_pool = nullptr, *oversized = nullptr;
  MUST(hipMallocAsync(&from_default, MiB, stream));
  MUST(hipMallocFromPoolAsync(&from_pool, MiB, pool, stream));
  REQUIRE(hipMallocAsync(&oversized, 2048 * MiB, stream) == hipErrorOutOfMemory);
  MUST(hipStreamSynchronize(stream));
  for (void *memory : {from_default, from_pool}) {
    require_usable(memory, MiB);
    MUST(hipFreeAsync(memory, stream));
  }
  MUST(hipStreamSynchronize(stream));
  MUST(hipMemPoolDestroy(pool));
}

void virtual_memory() {
  constexpr size_t size = 2 * MiB;
  size_t before = free_memory();
  hipMemGenericAllocationHandle_t handle = new_backing(size);
  REQUIRE(free_memory() == before - size);

  // What is written at one address is there when the memory is mapped at another.
  void *addresses[2] = {};
  for (void *&address : addresses) {
    address = map_backing(handle, size);
    if (&address == addresses)
      MUST(hipMemset(address, 7, size));
    REQUIRE(download(static_cast<unsigned char *>(address), size) == Bytes(size, 7));
    MUST(hipMemUnmap(address, size));
  }
  for (void *address : addresses)
    MUST(hipMemAddressFree(address, size));
  before = free_memory();
  MUST(hipMemRelease(handle));
  REQUIRE(free_memory() == before + size);
}

// Freeing every other allocation is what would exhaust the kernel's table of mappings.
void many_allocations() {
  std::vector<void *> live(argument);
  std::generate(live.begin(), live.end(), [] { return allocate(64); });
  for (size_t i = 0; i < live.size(); i += 2)
    MUST(hipFree(live[i]));
  require_usable(live[1], 64);
  std::ifstream maps("/proc/self/maps");
  printf("mappings=%td", std::count(std::istreambuf_iterator<char>(maps), {}, '\n'));
}

void use_a_stream(unsigned char value, hipStream_t *made) {
  hipStream_t stream = *made = new_stream();
  unsigned char *memory = allocate(4096 + sizeof(int));
  int *flag = reinterpret_cast<int *>(memory + 4096);
  Bytes bytes(4096);
  MUST(hipMemsetAsync(memory, value, bytes.size(), stream));
  store_one<<<1, 1, 0, stream>>>(flag);
  MUST(hipMemcpyAsync(bytes.data(), memory, bytes.size(), hipMemcpyDeviceToHost, stream));
  MUST(hipStreamSynchronize(stream));
  REQUIRE(bytes == Bytes(bytes.size(), value) && download(flag, 1)[0] == 1);
  MUST(hipFree(memory));
}

// The streams are destroyed at the end. A copy on HIP 7.2's null stream looks into the streams that it waits
// for, and crashes if another thread has just destroyed one.
void threads() {
  std::vector<std::thread> workers(64);
  std::vector<hipStream_t> streams(workers.size() + 1);
  use_a_stream(0, &streams.back());
  for (size_t i = 0; i < workers.size(); i++)
    workers[i] = std::thread(use_a_stream, i, &streams[i]);
  for (std::thread &worker : workers)
    worker.join();
  for (hipStream_t stream : streams)
    MUST(hipStreamDestroy(stream));
}

void signal_churn() {
  struct Signal {
    uint64_t handle;
  };
  auto create = hook<int(int64_t, uint32_t, const void *, Signal *)>("hsa_signal_create");
  auto destroy = hook<int(Signal)>("hsa_signal_destroy");
  hipStream_t stream = nullptr;
  use_a_stream(0, &stream);
  const size_t before = mallinfo2().uordblks;
  for (int i = 0; i < 100000; i++) {
    Signal signal = {};
    REQUIRE(create(1, 0, nullptr, &signal) == 0 && destroy(signal) == 0);
  }
  REQUIRE(mallinfo2().uordblks < before + MiB);
}

} // namespace

int main(int argc, char **argv) {
  const Exercises exercises = {
      {"describe", describe},
      {"allocate", allocate_mebibytes},
      {"allocate-on-host", allocate_on_the_host},
      {"attributes", attributes},
      {"values", stream_values},
      {"quota", quota},
      {"copies", copies},
      {"fills", fills},
      {"rectangles", rectangles},
      {"pitched", pitched},
      {"kernel", kernel_and_variable},
      {"hold", hold},
      {"late-callback", late_callback},
      {"fault", fault},
      {"stream-ordered", stream_ordered},
      {"virtual-memory", virtual_memory},
      {"many-allocations", many_allocations},
      {"threads", threads},
      {"signals", signal_churn},
  };
  run_exercise(exercises, argc, argv);
}
