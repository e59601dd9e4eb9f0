// What the HIP programs of this folder share.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

inline void require(hipError_t status) {
  if (status == hipSuccess)
    return;
  std::fprintf(stderr, "%s\n", hipGetErrorName(status));
  std::exit(2);
}

// If it is loaded, the kernels come from there, as they may be for a target that hipcc does not know.
inline hipModule_t module;

template <class... Arguments>
void launch(void (*kernel)(Arguments...), const std::string &name, unsigned blocks, unsigned threads,
            Arguments... arguments) {
  void *addresses[] = {&arguments...};
  hipFunction_t function = nullptr;
  if (module) {
    require(hipModuleGetFunction(&function, module, name.c_str()));
    require(hipModuleLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, nullptr, addresses, nullptr));
  } else {
    require(hipLaunchKernel(reinterpret_cast<const void *>(kernel), blocks, threads, addresses, 0, nullptr));
  }
}

template <class T> class DeviceArray {
public:
  explicit DeviceArray(const std::vector<T> &values) : count(values.size()) {
    require(hipMalloc(&data, count * sizeof(T)));
    require(hipMemcpy(data, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
  }

  explicit DeviceArray(size_t count) : DeviceArray(std::vector<T>(count)) {
  }

  ~DeviceArray() {
    require(hipFree(data));
  }

  DeviceArray(const DeviceArray &) = delete;
  DeviceArray &operator=(const DeviceArray &) = delete;

  std::vector<T> read() const {
    std::vector<T> values(count);
    require(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }

  T *data = nullptr;
  const size_t count;
};
