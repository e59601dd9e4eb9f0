// A real library's algorithms, with its own launch checks: rocPRIM's, or CUB's on HIP's NVIDIA platform.
// Given no scratch memory, each only says how much it needs.
#pragma once

#include <hip/hip_runtime.h>

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#define SORT_KEYS(...) hipCUDAErrorTohipError(cub::DeviceRadixSort::SortKeys(__VA_ARGS__))
#define INCLUSIVE_SUM(...) hipCUDAErrorTohipError(cub::DeviceScan::InclusiveSum(__VA_ARGS__))
#else
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_scan.hpp>

#define SORT_KEYS rocprim::radix_sort_keys
#define INCLUSIVE_SUM rocprim::inclusive_scan
#endif
