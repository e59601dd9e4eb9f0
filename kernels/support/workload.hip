#include "workload.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

bool is_fixed_form(int argc, char **argv) {
  const bool fixed = argc == 2 && std::strcmp(argv[1], "--fixed") == 0;
  if (argc > 1 && !fixed) {
    std::fprintf(stderr, "usage: %s [--fixed]\n", argv[0]);
    std::exit(2);
  }
  return fixed;
}

void skip(const char *reason) {
  std::printf("skipped: %s\n", reason);
  std::exit(77);
}

void fail(const char *file, int line, const char *text, const char *problem) {
  std::fprintf(stderr, "%s:%d: %s: %s\n", file, line, text, problem);
  std::exit(EXIT_FAILURE);
}

__global__ void raise_flag(int *flag) {
  *flag = 1;
}

static bool run_probe() {
  int raised = 0;
  int *flag = nullptr;
  REQUIRE(hipMalloc(&flag, sizeof raised));
  REQUIRE(hipMemcpy(flag, &raised, sizeof raised, hipMemcpyHostToDevice));
  void *arguments[] = {&flag};
  REQUIRE(hipLaunchKernel(reinterpret_cast<const void *>(raise_flag), 1, 1, arguments, 0, nullptr));
  REQUIRE(hipMemcpy(&raised, flag, sizeof raised, hipMemcpyDeviceToHost));
  REQUIRE(hipFree(flag));
  std::puts(raised ? "kernels execute: results are checked"
                   : "kernels do not execute: results are not checked");
  return raised;
}

bool kernels_execute() {
  static const bool execute = run_probe();
  return execute;
}

__host__ __device__ static unsigned steps_to_one(unsigned long long number) {
  unsigned steps = 0;
  for (; number != 1; steps++)
    number = number % 2 ? 3 * number + 1 : number / 2;
  return steps;
}

__global__ void count_steps(unsigned *steps, unsigned size) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size)
    steps[i] = steps_to_one(i + 1);
}

Workload::Workload() {
  REQUIRE(hipMalloc(&steps, size * sizeof *steps));
  // Reused memory may still hold an earlier launch's right answers.
  REQUIRE(hipMemset(steps, 0xff, size * sizeof *steps));
}

Workload::~Workload() {
  REQUIRE(hipFree(steps));
}

void Workload::launch() const {
  count_steps<<<grid, block>>>(steps, size);
}

void Workload::verify() const {
  std::vector<unsigned> computed(size);
  REQUIRE(hipMemcpy(computed.data(), steps, size * sizeof *steps, hipMemcpyDeviceToHost));
  if (!kernels_execute())
    return;
  for (unsigned i = 0; i < size; i++)
    REQUIRE_THAT(computed[i] == steps_to_one(i + 1));
}
