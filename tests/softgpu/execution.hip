// Runs kernels on the software GPU: side by side, with the host's help, into faults, and without end.
#include "exercises.hpp"

extern "C" {
#include "../../softgpu/api/observer.h"
}

#include <hip/hip_cooperative_groups.h>

#include <atomic>
#include <cassert>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

struct Flags {
  volatile int started, released;
};

__device__ __noinline__ int twice(int number) {
  return 2 * number;
}

__device__ __noinline__ int negated(int number) {
  return -number;
}

// NOLINTNEXTLINE(misc-no-recursion): it needs a stack of a size that the compiler does not know
__device__ __noinline__ int fibonacci(int index) {
  return index < 2 ? index : fibonacci(index - 1) + fibonacci(index - 2);
}

__device__ int (*functions[])(int) = {twice, negated, fibonacci};
__device__ int numbers[] = {5, 10};
__device__ int *second_number = &numbers[1];

thread_local std::atomic<int> yields;

extern "C" {

int sched_yield() noexcept {
  yields++;
  return static_cast<int>(syscall(SYS_sched_yield));
}

__global__ void count_up(int *target) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  target[i] = static_cast<int>(i) + 1;
}

__global__ void write_far(int *target) {
  target[1 << 26] = 1;
}

__global__ void copy_one(int *to, const volatile int *from) {
  *to = *from;
}

__global__ void wait_until_released(Flags *flags) {
  flags->started = 1;
  while (!flags->released) {
  }
}

// Each block lasts until the host has counted past it, and the last one faults.
__global__ void fault_after_a_while(Flags *flags, int *nowhere) {
  while (flags->released <= static_cast<int>(blockIdx.x)) {
  }
  if (blockIdx.x == gridDim.x - 1)
    *nowhere = 1;
}

__global__ void release(Flags *flags) {
  flags->released = 1;
}

__global__ void write_and_wait(volatile uint64_t *value, Flags *flags) {
  *value = 7;
  while (!flags->released) {
  }
}

__global__ void call_through_table(int *results) {
  results[threadIdx.x] = functions[threadIdx.x](*second_number);
}

__global__ void greet(int number) {
  printf("%s %d of thread %u\n", "number", number, static_cast<unsigned>(threadIdx.x));
}

__global__ void take_from_heap(int **blocks) {
  blocks[threadIdx.x] = static_cast<int *>(malloc(sizeof(int)));
  *blocks[threadIdx.x] = static_cast<int>(threadIdx.x);
}

__global__ void return_to_heap(int **blocks, int *sum) {
  atomicAdd(sum, *blocks[threadIdx.x]);
  free(blocks[threadIdx.x]);
}

// Each round reads what another block wrote in the round before.
__global__ void pass_around(int *values, int rounds) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const unsigned size = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int round = 0; round < rounds; round++) {
    const int next = values[(i + blockDim.x) % size];
    grid.sync();
    values[i] = next;
    grid.sync();
  }
}

__global__ void insist(int number) {
  assert(number == 1);
}

__global__ void meet_no_instruction() {
  asm volatile(".long 0xffffffff");
}
}

namespace {

constexpr int block = 64;

Flags *new_flags() {
  Flags *flags = nullptr;
  MUST(hipHostMalloc(&flags, sizeof *flags));
  flags->started = flags->released = 0;
  return flags;
}

void start_waiting(Flags *flags, hipStream_t stream = nullptr) {
  wait_until_released<<<1, 1, 0, stream>>>(flags);
  MUST(hipGetLastError());
  while (!flags->started)
    std::this_thread::yield();
}

void require_counting(void *memory, int blocks = 1) {
  count_up<<<blocks, block>>>(static_cast<int *>(memory));
  MUST(hipDeviceSynchronize());
  int expected = 1;
  for (const int number : download(static_cast<int *>(memory), size_t{block} * blocks))
    REQUIRE(number == expected++);
}

int count_workers() {
  int count = 0;
  for (const auto &thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::getline(std::ifstream(thread.path() / "comm"), name);
    count += name == "softhsa worker";
  }
  return count;
}

void workers() {
  int *memory = allocate<int>(MiB);
  MUST(hipMemset(memory, 0, MiB));
  download(memory, MiB / sizeof(int));
  printf("before=%d", count_workers());
  require_counting(memory, MiB / sizeof(int) / block);
  printf(" after=%d", count_workers());
}

void overlap() {
  Flags *flags = new_flags();
  hipStream_t waiting = new_stream(), releasing = new_stream();
  hipEvent_t done = nullptr;
  MUST(hipEventCreate(&done));
  start_waiting(flags, waiting);
  MUST(hipEventRecord(done, waiting));
  REQUIRE(hipEventQuery(done) == hipErrorNotReady && hipStreamQuery(waiting) == hipErrorNotReady);
  release<<<1, 1, 0, releasing>>>(flags);
  MUST(hipEventSynchronize(done));
}

void wait_without_spinning() {
  int *memory = allocate<int>(sizeof(int));
  const std::function<void()> waits[] = {[] { MUST(hipDeviceSynchronize()); },
                                         [] { MUST(hipStreamSynchronize(nullptr)); },
                                         [=] { download(memory, 1); }, [=] { MUST(hipFree(memory)); }};
  for (const auto &wait : waits) {
    Flags *flags = new_flags();
    start_waiting(flags);
    yields = 0;
    std::thread releaser([flags, &seen = yields] {
      usleep(30000);
      printf("%d ", seen.load());
      flags->released = 1;
    });
    wait();
    releaser.join();
  }
}

void relocations() {
  int *results = allocate<int>(3 * sizeof(int));
  call_through_table<<<1, 3>>>(results);
  REQUIRE(download(results, 3) == std::vector<int>({20, -10, 55}));
}

void kinds_of_memory() {
  void *host = nullptr, *managed = nullptr, *variable = nullptr;
  MUST(hipHostMalloc(&host, MiB));
  MUST(hipMallocManaged(&managed, MiB));
  static int registered[block];
  MUST(hipHostRegister(registered, sizeof registered, 0));
  MUST(hipSetDevice(1));
  void *peer = allocate(MiB);
  MUST(hipSetDevice(0));
  MUST(hipDeviceEnablePeerAccess(1, 0));
  for (void *memory : {host, managed, static_cast<void *>(registered), peer})
    require_counting(memory);

  void *on_device = nullptr;
  MUST(hipHostGetDevicePointer(&on_device, registered, 0));
  MUST(hipMemset(on_device, 0, sizeof registered));
  count_up<<<1, 2>>>(static_cast<int *>(on_device));
  MUST(hipDeviceSynchronize());
  MUST(hipHostUnregister(registered));
  REQUIRE(registered[1] == 2 && registered[2] == 0);

  MUST(hipGetSymbolAddress(&variable, HIP_SYMBOL(numbers)));
  count_up<<<1, 2>>>(static_cast<int *>(variable));
  REQUIRE(download(static_cast<int *>(variable), 2) == std::vector<int>({1, 2}));
}

void mapped_memory() {
  void *pooled = nullptr;
  MUST(hipMallocAsync(&pooled, MiB, nullptr));
  require_counting(pooled);
  require_counting(map_backing(new_backing(2 * MiB), 2 * MiB));
}

void graph() {
  int *memory = allocate<int>(block * sizeof(int));
  hipStream_t stream = new_stream();
  hipGraph_t captured = nullptr;
  hipGraphExec_t executable = nullptr;
  MUST(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  MUST(hipMemsetAsync(memory, 0, block * sizeof(int), stream));
  count_up<<<1, 2, 0, stream>>>(memory);
  MUST(hipStreamEndCapture(stream, &captured));
  MUST(hipGraphInstantiate(&executable, captured, nullptr, nullptr, 0));
  MUST(hipGraphLaunch(executable, stream));
  MUST(hipStreamSynchronize(stream));
  REQUIRE(download(memory, 3) == std::vector<int>({1, 2, 0}));
}

void wait_for_value() {
  void *value = nullptr;
  Flags *flags = new_flags();
  hipStream_t waiting = new_stream(), writing = new_stream();
  MUST(hipExtMallocWithFlags(&value, sizeof(uint64_t), hipMallocSignalMemory));
  MUST(hipStreamWaitValue64(waiting, value, 7, hipStreamWaitValueEq, UINT64_MAX));
  release<<<1, 1, 0, waiting>>>(flags);
  REQUIRE(hipStreamQuery(waiting) == hipErrorNotReady && !flags->released);
  write_and_wait<<<1, 1, 0, writing>>>(static_cast<uint64_t *>(value), flags);
  while (!flags->released)
    std::this_thread::yield();
  MUST(hipDeviceSynchronize());
}

void print() {
  greet<<<1, 2>>>(42);
  MUST(hipDeviceSynchronize());
}

void heap() {
  int **blocks = allocate<int *>(block * sizeof(int *)), *sum = allocate<int>(sizeof(int));
  MUST(hipMemset(sum, 0, sizeof *sum));
  take_from_heap<<<1, block>>>(blocks);
  return_to_heap<<<1, block>>>(blocks, sum);
  REQUIRE(download(sum, 1)[0] == block * (block - 1) / 2);
}

void cooperative() {
  constexpr int blocks = 100, size = blocks * block;
  int rounds = 3, *values = allocate<int>(size * sizeof(int));
  require_counting(values, blocks);
  void *arguments[] = {&values, &rounds};
  MUST(hipLaunchCooperativeKernel(reinterpret_cast<void *>(pass_around), blocks, block, arguments, 0,
                                  nullptr));
  int i = rounds * block;
  for (const int value : download(values, size))
    REQUIRE(value == i++ % size + 1);
}

void print_outcome() {
  printf("synchronize=%d", hipDeviceSynchronize());
}

void write_to(void *address) {
  fprintf(stderr, "%p\n", address);
  count_up<<<1, 1>>>(static_cast<int *>(address));
  print_outcome();
}

void overrun() {
  allocate(4096);
  unsigned char *memory = allocate(4000);
  allocate(4096);
  write_to(memory + 4096);
}

void use_after_free() {
  void *memory = allocate(MiB);
  require_counting(memory);
  MUST(hipFree(memory));
  for (int i = 0; i < 100; i++)
    MUST(hipFree(allocate(MiB)));
  allocate(MiB);
  write_to(memory);
}

void write_to_peer() {
  void *memory = allocate(4000);
  MUST(hipSetDevice(1));
  write_to(memory);
}

void write_to_mapping_for_reading() {
  const hipMemAccessDesc access = {{hipMemLocationTypeDevice, 0}, hipMemAccessFlagsProtRead};
  void *memory = map_backing(new_backing(2 * MiB), 2 * MiB);
  MUST(hipMemSetAccess(memory, 2 * MiB, &access, 1));
  copy_one<<<1, 1>>>(allocate<int>(sizeof(int)), static_cast<int *>(memory));
  write_to(memory);
}

void overrun_inside_the_page() {
  int *memory = allocate<int>(block * sizeof(int));
  count_up<<<2, block>>>(memory);
  count_up<<<2, block>>>(memory);
  print_outcome();
}

// Plays the part of hiperr's library. A mark is the number of the step below.
thread_local softhsa_mark launch_mark;

bool print_event(const softhsa_event *event) {
  const softhsa_allocation &allocation = event->allocation;
  REQUIRE(memcmp(event->access.frames[0].code.file, "\177ELF", 4) == 0);
  printf("%s %lu %d %d %ld %lu %lu %lu %lu\n", event->kernel, event->launch, event->kind, event->memory,
         static_cast<long>(event->access.address - allocation.base), allocation.size, allocation.allocated,
         allocation.freed, event->count);
  return true;
}

const softhsa_hints *observe() {
  static const softhsa_observer observer = {[] { return launch_mark; }, print_event};
  const softhsa_hints *hints = hook<decltype(softhsa_observe)>("softhsa_observe")(&observer);
  REQUIRE(hints != nullptr);
  return hints;
}

void observe_a_far_overrun() {
  const softhsa_hints *hints = observe();
  int *passed = allocate<int>(4), *nearer = allocate<int>(8);
  hints->allocated(passed, 0, 1);
  hints->allocated(nearer, 0, 2);
  launch_mark = 3;
  write_far<<<1, 1>>>(passed);
  REQUIRE(hipDeviceSynchronize() == hipErrorIllegalAddress);
}

void observe_a_pool() {
  const softhsa_hints *hints = observe();
  hipMemPool_t pool = nullptr;
  uint64_t kept = UINT64_MAX;
  MUST(hipDeviceGetDefaultMemPool(&pool, 0));
  MUST(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &kept));
  hipStream_t stream = new_stream();
  const auto take = [=](softhsa_mark mark, size_t count) {
    void *memory = nullptr;
    MUST(hipMallocAsync(&memory, count * sizeof(int), stream));
    hints->allocated(memory, count * sizeof(int), mark);
    return static_cast<int *>(memory);
  };
  const auto give_back = [=](softhsa_mark mark, void *memory) {
    hints->freeing(memory, mark);
    MUST(hipFreeAsync(memory, stream));
  };
  const auto launch = [=](softhsa_mark mark, int *memory, int blocks, int threads) {
    launch_mark = mark;
    count_up<<<blocks, threads, 0, stream>>>(memory);
    launch_mark = 0;
  };

  // The first two run only after the memory has been freed and taken again, so each kernel must be judged by
  // the time of its launch.
  int *memory = take(1, 1000);
  Flags *flags = new_flags();
  start_waiting(flags, stream);
  hints->freeing(memory, 2); // a free that fails
  hints->freeing(memory, 0);
  launch(3, memory, 1, 1000);
  give_back(4, memory);
  memory = take(5, 960);
  launch(6, memory, 16, 62);
  flags->released = 1;
  give_back(7, memory);
  launch(8, memory, 1, 1);
  MUST(hipDeviceSynchronize());
}

void run_for_eleven_seconds() {
  Flags *flags = new_flags();
  start_waiting(flags);
  sleep(11);
  flags->released = 1;
  MUST(hipDeviceSynchronize());
}

Flags *registered_flags(int protection) {
  void *page = mmap(nullptr, sizeof(Flags), protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MUST(hipHostRegister(page, sizeof(Flags), 0));
  return static_cast<Flags *>(page);
}

void read_what_is_registered_but_closed() {
  Flags *flags = registered_flags(PROT_NONE);
  fprintf(stderr, "%p\n", flags);
  copy_one<<<1, 1>>>(allocate<int>(sizeof(int)), &flags->started);
  print_outcome();
}

void unmap_under_a_kernel() {
  Flags *flags = registered_flags(PROT_READ | PROT_WRITE);
  fprintf(stderr, "%p\n", const_cast<int *>(&flags->released));
  start_waiting(flags);
  // hipHostUnregister would wait for the kernel. HIP has pinned the memory for each GPU.
  while (hook<int(void *)>("hsa_amd_memory_unlock")(flags) == 0) {
  }
  munmap(flags, sizeof *flags);
  print_outcome();
}

void failed_assertion() {
  insist<<<1, 1>>>(2);
  print_outcome();
}

void no_instruction() {
  meet_no_instruction<<<1, 1>>>();
  print_outcome();
}

long sleeps_of_main_thread() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "voluntary_ctxt_switches:") {
  }
  long count = 0;
  REQUIRE(!(status >> count).fail());
  return count;
}

// The signal comes once HIP waits, as exit is not safe elsewhere in it. With 1, it has a handler that calls
// exit.
void interrupt() {
  signal(SIGINT, SIG_DFL);
  if (argument)
    signal(SIGINT, [](int) { exit(3); }); // NOLINT(bugprone-signal-handler): programs do so
  start_waiting(new_flags());
  std::thread([enough = sleeps_of_main_thread() + 50] {
    while (sleeps_of_main_thread() < enough)
      usleep(10000);
    kill(getpid(), SIGINT);
  }).detach();
  MUST(hipDeviceSynchronize());
}

void leave_running() {
  start_waiting(new_flags());
  if (argument)
    _exit(0);
}

void leave_running_into_a_fault() {
  Flags *flags = new_flags();
  fault_after_a_while<<<30, 1>>>(flags, nullptr);
  std::thread([flags] {
    while (flags->released < 30 && usleep(100000) == 0)
      flags->released = flags->released + 1;
  }).detach();
}

void launch_during_exit() {
  static void *memory = allocate(MiB);
  atexit([] { require_counting(memory); });
  count_up<<<1, 1>>>(static_cast<int *>(memory));
}

void fork_beside_a_kernel() {
  Flags *flags = new_flags();
  void *memory = allocate(MiB);
  require_counting(memory);
  start_waiting(flags);
  const pid_t child = fork();
  if (child == 0) {
    require_counting(memory, 8);
    _exit(0);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
  REQUIRE(hipStreamQuery(nullptr) == hipErrorNotReady);
  flags->released = 1;
  MUST(hipDeviceSynchronize());
}

} // namespace

int main(int argc, char **argv) {
  const Exercises exercises = {
      {"workers", workers},
      {"overlap", overlap},
      {"wait-without-spinning", wait_without_spinning},
      {"relocations", relocations},
      {"kinds-of-memory", kinds_of_memory},
      {"mapped-memory", mapped_memory},
      {"graph", graph},
      {"wait-for-value", wait_for_value},
      {"print", print},
      {"heap", heap},
      {"cooperative", cooperative},
      {"null", [] { write_to(reinterpret_cast<void *>(16)); }},
      {"plain-host-memory", [] { write_to(&argument); }},
      {"overrun", overrun},
      {"use-after-free", use_after_free},
      {"peer", write_to_peer},
      {"mapped-for-reading", write_to_mapping_for_reading},
      {"overrun-inside-the-page", overrun_inside_the_page},
      {"observe-a-pool", observe_a_pool},
      {"observe-a-far-overrun", observe_a_far_overrun},
      {"long", run_for_eleven_seconds},
      {"read-only", [] { write_to(registered_flags(PROT_READ)); }},
      {"closed", read_what_is_registered_but_closed},
      {"unmap", unmap_under_a_kernel},
      {"assert", failed_assertion},
      {"no-instruction", no_instruction},
      {"interrupt", interrupt},
      {"leave-running", leave_running},
      {"leave-running-into-a-fault", leave_running_into_a_fault},
      {"launch-during-exit", launch_during_exit},
      {"fork", fork_beside_a_kernel},
  };
  run_exercise(exercises, argc, argv);
}
