// Finds a kernel by asking each module in turn. From HIP 7.0 on, the hit does not erase the misses.
#include "support/workload.hpp"

#include <filesystem>
#include <vector>

static hipFunction_t find_kernel(const std::vector<hipModule_t> &modules, const char *name, bool fixed) {
  for (hipModule_t module : modules) {
    hipFunction_t kernel = nullptr;
    if (hipModuleGetFunction(&kernel, module, name) == hipSuccess) // origin
      return kernel;
    if (fixed)
      (void)hipGetLastError();
  }
  return nullptr;
}

int main(int argc, char **argv) {
  const bool fixed = is_fixed_form(argc, argv);
  std::vector<hipModule_t> modules;
  for (const char *file : {"other.hsaco", "other.hsaco", "other.hsaco", "wanted.hsaco"})
    REQUIRE(hipModuleLoad(&modules.emplace_back(),
                          std::filesystem::path(argv[0]).replace_filename(file).c_str()));
  unsigned *total = nullptr;
  REQUIRE(hipMalloc(&total, sizeof *total));
  REQUIRE(hipMemset(total, 0, sizeof *total));

  constexpr unsigned searches = 100;
  unsigned failed_checks = 0;
  for (unsigned amount = 1; amount <= searches; amount++) {
    hipFunction_t kernel = find_kernel(modules, "wanted", fixed);
    REQUIRE_THAT(kernel);
    failed_checks += hipGetLastError() != hipSuccess; // reader
    void *arguments[] = {&total, &amount};
    REQUIRE(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  }

  unsigned computed = 0;
  REQUIRE(hipMemcpy(&computed, total, sizeof computed, hipMemcpyDeviceToHost));
  REQUIRE_THAT(!kernels_execute() || computed == searches * (searches + 1) / 2);
  REQUIRE_THAT(failed_checks == 0);
}
