// Times one kind of work through the functions that a program would get, and through the runtime's own.
// Usage: calls WORK SECONDS THREADS LIVE_ALLOCATIONS, which prints JSON; or calls start|resident.
#include "../kernels/support/stall.hpp"
#include "timing.hpp"

#include <cstring>
#include <fstream>
#include <functional>
#include <future>
#include <gnu/lib-names.h>
#include <map>
#include <optional>
#include <string>
#include <sys/mman.h>

#ifdef __HIP_PLATFORM_NVIDIA__
#define PREFIX "cuda"
#else
#define PREFIX "hip"
#endif

__global__ void nothing() {
}

struct Functions {
  void *(*look_up)(void *, const char *);
  int (*get_device)(int *);
  int (*set_device)(int);
  int (*get_last_error)();
  int (*push_configuration)(dim3, dim3, size_t, hipStream_t);
  int (*pop_configuration)(dim3 *, dim3 *, size_t *, hipStream_t *);
  int (*launch_kernel)(const void *, dim3, dim3, void **, size_t, hipStream_t);
  int (*query_event)(hipEvent_t);
  int (*allocate)(void **, size_t);
  int (*release)(void *);
};

static Functions find_functions(decltype(&dlsym) look_up, void *scope) {
  Functions found = {};
  const auto find = [&](auto &function, const char *name) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(look_up(scope, name));
    REQUIRE_THAT(function);
  };
  found.look_up = look_up;
  find(found.get_device, PREFIX "GetDevice");
  find(found.set_device, PREFIX "SetDevice");
  find(found.get_last_error, PREFIX "GetLastError");
  find(found.push_configuration, "__" PREFIX "PushCallConfiguration");
  find(found.pop_configuration, "__" PREFIX "PopCallConfiguration");
  find(found.launch_kernel, PREFIX "LaunchKernel");
  find(found.query_event, PREFIX "EventQuery");
  find(found.allocate, PREFIX "Malloc");
  find(found.release, PREFIX "Free");
  return found;
}

template <class Function> static const char *module_of(Function *function) {
  Dl_info info;
  REQUIRE_THAT(dladdr(reinterpret_cast<void *>(function), &info));
  return info.dli_fname;
}

static void *const libc = dlopen(LIBC_SO, RTLD_NOW);
static hipEvent_t pending;

// glibc's own dlsym finds the runtime's own functions, whatever is preloaded.
static Functions find_bare_functions() {
  const auto look_up = reinterpret_cast<decltype(&dlsym)>(dlsym(libc, "dlsym"));
  void *runtime = dlopen(module_of(look_up(RTLD_DEFAULT, "__" PREFIX "RegisterFatBinary")), RTLD_NOW);
  const Functions bare = find_functions(look_up, runtime);
  REQUIRE_THAT(!std::strstr(module_of(bare.get_device), "libhiperr"));
  return bare;
}

static double get_device(const Functions &hip, unsigned repeats) {
  int device = 0;
  return nanoseconds_each(repeats, [&] { REQUIRE_THAT(hip.get_device(&device) == 0); });
}

// Pages that lie so far apart compete for one line of any simple cache.
static double get_device_from_far_apart(const Functions &hip, unsigned repeats) {
  constexpr size_t pages = 64, apart = size_t{16} << 20, spread = 64;
  static char *const code = [] {
    void *memory = mmap(nullptr, pages * apart, PROT_READ | PROT_WRITE | PROT_EXEC,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE_THAT(memory != MAP_FAILED);
    const char push_call_pop_return[] = "\x50\xff\xd6\x59\xc3";
    for (size_t page = 0; page < pages; page++)
      std::memcpy(static_cast<char *>(memory) + page * (apart + spread), push_call_pop_return,
                  sizeof push_call_pop_return);
    return static_cast<char *>(memory);
  }();
  int device = 0;
  size_t next = 0;
  return nanoseconds_each(repeats, [&] {
    const auto call =
        reinterpret_cast<int (*)(int *, int (*)(int *))>(code + next++ % pages * (apart + spread));
    REQUIRE_THAT(call(&device, hip.get_device) == 0);
  });
}

static double get_last_error(const Functions &hip, unsigned repeats) {
  return nanoseconds_each(repeats, [&] { REQUIRE_THAT(hip.get_last_error() == 0); });
}

// The calls that <<<1, 1>>> compiles to, and the check.
static double launch(const Functions &hip, unsigned repeats) {
  const double time = nanoseconds_each(repeats, [&] {
    dim3 grid, block;
    size_t shared = 0;
    hipStream_t stream = nullptr;
    void *arguments[1] = {};
    hip.push_configuration(1, 1, 0, nullptr);
    hip.pop_configuration(&grid, &block, &shared, &stream);
    hip.launch_kernel(reinterpret_cast<const void *>(nothing), grid, block, arguments, shared, stream);
    REQUIRE_THAT(hip.get_last_error() == 0);
  });
  // A full queue would time the device, and hide the host's cost.
  REQUIRE(hipDeviceSynchronize());
  return time;
}

static double poll(const Functions &hip, unsigned repeats) {
  const double time = nanoseconds_each(repeats, [&] { REQUIRE_THAT(hip.query_event(pending) == 600); });
  hip.get_last_error();
  return time;
}

static double fail_a_call(const Functions &hip, unsigned repeats) {
  const double time = nanoseconds_each(repeats, [&] { REQUIRE_THAT(hip.set_device(9999) != 0); });
  hip.get_last_error();
  return time;
}

static double look_up(const Functions &hip, unsigned repeats) {
  return nanoseconds_each(repeats, [&] { REQUIRE_THAT(hip.look_up(libc, "getpid")); });
}

constexpr size_t allocation_bytes = 256;

static double allocate(const Functions &hip, unsigned repeats) {
  void *memory = nullptr;
  return nanoseconds_each(repeats, [&] {
    REQUIRE_THAT(hip.allocate(&memory, allocation_bytes) == 0 && hip.release(memory) == 0);
  });
}

static long resident_kibibytes() {
  std::ifstream totals("/proc/self/smaps_rollup");
  std::string word;
  while (totals >> word && word != "Rss:") {
  }
  long size = 0;
  totals >> size;
  return size;
}

static void measure(const std::string &work, double seconds, int threads, long live) {
  const std::map<std::string, double (*)(const Functions &, unsigned)> batches = {
      {"device", get_device},   {"read", get_last_error},
      {"launch", launch},       {"poll", poll},
      {"failure", fail_a_call}, {"dlsym", look_up},
      {"allocation", allocate}, {"callers", get_device_from_far_apart}};
  const Functions bare = find_bare_functions(), wrapped = find_functions(dlsym, RTLD_DEFAULT);
  REQUIRE_THAT(launch(wrapped, 1) > 0);

  for (void *memory = nullptr; live > 0; live--)
    REQUIRE(hipMalloc(&memory, allocation_bytes));
  std::optional<Stall> stall;
  if (work == "poll") {
    REQUIRE(hipEventCreate(&pending));
    stall.emplace();
    REQUIRE(hipEventRecord(pending));
  }

  std::vector<std::future<Samples>> workers(threads - 1);
  const auto sample = [&] { return interleave(batches.at(work), bare, wrapped, seconds); };
  for (auto &worker : workers)
    worker = std::async(std::launch::async, sample);
  Samples all = sample();
  for (auto &worker : workers) {
    const Samples more = worker.get();
    all.bare.insert(all.bare.end(), more.bare.begin(), more.bare.end());
    all.wrapped.insert(all.wrapped.end(), more.wrapped.begin(), more.wrapped.end());
  }
  printf(R"({"ns": %f, "ratio": %f, "added": %f, "interposed": %s})"
         "\n",
         median(all.wrapped), median_of_pairs(all, std::divides()), median_of_pairs(all, std::minus()),
         wrapped.get_device != bare.get_device ? "true" : "false");
}

int main(int argc, char **argv) {
  REQUIRE_THAT(argc == 2 || argc == 5);
  const std::string work = argv[1];
  REQUIRE(hipFree(nullptr));
  if (work == "resident")
    printf("%ld\n", resident_kibibytes());
  if (argc == 2)
    return 0;
  measure(work, std::stod(argv[2]), std::stoi(argv[3]), std::stol(argv[4]));
  // The runtime's teardown is not measured here, and may have a million allocations to go through.
  std::fflush(stdout);
  std::_Exit(0);
}
