// launches STEP...: launches kernels, well and badly. Prints the result of each step's last call.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

extern "C" __global__ void early(int *out) {
  *out = 1;
}

extern "C" __global__ void late(int *out) {
  *out = 2;
}

extern "C" __global__ void wild(int *out) {
  out[1L << 36] = 3;
}

extern "C" __global__ void trap(int *) {
#ifdef __HIP_PLATFORM_NVIDIA__
  __trap();
#else
  __builtin_trap();
#endif
}

extern "C" __global__ __launch_bounds__(256) void bounded(int *out) {
  *out = 4;
}

static int *memory;
static hipStream_t other;

static hipError_t launch(void (*kernel)(int *), dim3 grid = 1, dim3 block = 1, size_t shared = 0,
                         hipStream_t stream = nullptr) {
  void *arguments[] = {static_cast<void *>(&memory)};
  return hipLaunchKernel(reinterpret_cast<const void *>(kernel), grid, block, arguments, shared, stream);
}

static hipError_t launch_many() {
  hipError_t result = hipSuccess;
  for (int i = 0; i < 100 && result == hipSuccess; i++)
    result = launch(early);
  return result;
}

static hipError_t replay() {
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  (void)hipStreamBeginCapture(other, hipStreamCaptureModeGlobal);
  (void)launch(wild, 1, 1, 0, other);
  (void)hipStreamEndCapture(other, &graph);
  (void)hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  return hipGraphLaunch(executable, other);
}

int main(int argc, char **argv) {
  int value = 0;
  const std::map<std::string, std::function<hipError_t()>> steps = {
      {"early", [] { return launch(early); }},
      {"late", [] { return launch(late); }},
      {"late-elsewhere", [] { return launch(late, 1, 1, 0, other); }},
      {"chevrons", [] { return early<<<1, 9999>>>(memory), hipSuccess; }},
      {"many", launch_many},
      {"wild", [] { return launch(wild); }},
      {"trap", [] { return launch(trap); }},
      {"replay", replay},
      {"empty", [] { return launch(early, 0); }},
      {"large",
       [] {
         return launch(early, 1, {64, 32});
       }},
      {"bounds", [] { return launch(bounded, 2, 1024); }},
      {"shared", [] { return launch(early, 1, 1, 1 << 20); }},
      {"items", [] { return launch(early, 1 << 24, 256); }},
      {"wait", hipDeviceSynchronize},
      {"wait-null", [] { return hipStreamSynchronize(nullptr); }},
      {"copy", [&] { return hipMemcpy(&value, memory, sizeof value, hipMemcpyDeviceToHost); }},
      {"device-1", [] { return hipSetDevice(1); }},
      {"free", [] { return hipFree(memory); }},
      {"get", hipGetLastError},
      {"peek", hipPeekAtLastError},
      {"abort", []() -> hipError_t { std::abort(); }}};
  if (hipMalloc(&memory, sizeof value) || hipStreamCreateWithFlags(&other, hipStreamNonBlocking))
    return 2;
  for (int i = 1; i < argc; i++)
    dprintf(1, "%d\n", steps.at(argv[i])());
}
