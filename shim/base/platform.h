// The names in which libhiperr.so and libhiperr-nvidia.so differ. loader/platform_calls.h has the calls.
#pragma once

#ifdef HIPERR_NVIDIA
#define FUNCTION_TABLE "common/tables/cuda_functions.def"
#define API_NAMES cuda_names
#define API_PREFIX "cuda"
#define API_FUNCTION(stem) FUNCTION_cuda##stem
#define FUNCTION_LAST_CALL_READER FUNCTION_cudaGetLastError // never asked: CUDA has no second slot
#define BLOCKING_VARIABLE "CUDA_LAUNCH_BLOCKING"
#define PER_THREAD_SUFFIX "_pt"
#define RUNTIME_SIGNATURE "cudaGetExportTable"
// Each major release versions its symbols anew, so the loader binds a module to the release it was linked
// with.
#define RELEASES_SHARE_SYMBOLS 0
#define POLL_LEAVES_A_SENTINEL 0
#define CAN_BE_STATIC 1
#define COUNTS_WORK_ITEMS 0
#define FUNCTION_THAT_MAY_SET_ONE_SLOT (-1)
#else
#define FUNCTION_TABLE "common/tables/hip_functions.def"
#define API_NAMES hip_names
#define API_PREFIX "hip"
#define API_FUNCTION(stem) FUNCTION_hip##stem
#define FUNCTION_LAST_CALL_READER FUNCTION_hipExtGetLastError
#define BLOCKING_VARIABLE "HIP_LAUNCH_BLOCKING"
#define PER_THREAD_SUFFIX "_spt"
#define RUNTIME_SIGNATURE "hipApiName" // an export that other interposers have no reason to define
#define RELEASES_SHARE_SYMBOLS 1
#define POLL_LEAVES_A_SENTINEL 1 // hipErrorNotReady stays in the last-call slot until a success is stored
#define CAN_BE_STATIC 0          // the runtime, linked into a module
#define COUNTS_WORK_ITEMS 1      // the limit of a grid is in threads, and not in blocks
#define FUNCTION_THAT_MAY_SET_ONE_SLOT FUNCTION_hipModuleGetFunction // from HIP 7.14 on
#endif
