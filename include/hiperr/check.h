/* Error checks that give the same answer before HIP 7.0 and from it on. For C and C++; needs no library.
 *
 *   HIPERR_CHECK(hipMemcpy(to, from, bytes, hipMemcpyDefault));
 *   HIPERR_CHECK_LAUNCH(kernel<<<grid, block>>>(data));
 *   HIPERR_CHECK_LAUNCH_SYNC(kernel<<<grid, block>>>(data));
 *   if (HIPERR_OUT_OF_MEMORY(hipMalloc(&data, bytes))) GTEST_SKIP();
 *
 * Each evaluates its argument once. It first drops what earlier code left stored, since a launch check, also
 * one inside a library such as rocPRIM, would take that for its own; and it leaves no failure stored itself.
 *
 * A failure is printed and ends the process. For anything else, define HIPERR_ON_FAILURE before including
 * this file. It is expanded in the caller, so it may return or throw:
 *
 *   #define HIPERR_ON_FAILURE(error, text) FAIL() << text << ": " << hipGetErrorName(error)
 */
#ifndef HIPERR_CHECK_H
#define HIPERR_CHECK_H

#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef HIPERR_ON_FAILURE
#define HIPERR_ON_FAILURE(error, text)                                                          \
  (fprintf(stderr, "%s:%d: %s failed: %s\n", __FILE__, __LINE__, text, hipGetErrorName(error)), \
   exit(EXIT_FAILURE))
#endif

/* Checks an expression that gives a hipError_t. */
#define HIPERR_CHECK(...) ((void)HIPERR_DETAIL_CHECK(#__VA_ARGS__, hipSuccess, (__VA_ARGS__)))

/* Checks that a launch was accepted. */
#define HIPERR_CHECK_LAUNCH(...) \
  ((void)HIPERR_DETAIL_CHECK(#__VA_ARGS__, hipSuccess, HIPERR_DETAIL_LAUNCH(__VA_ARGS__)))

/* Checks a launch, then waits for the device, so that a fault in the kernel is reported on this line. */
#define HIPERR_CHECK_LAUNCH_SYNC(...) \
  ((void)HIPERR_DETAIL_CHECK(#__VA_ARGS__, hipSuccess, HIPERR_DETAIL_LAUNCH_SYNC(__VA_ARGS__)))

/* True if the call ran out of memory, which is then cleared. Any other error is a failure. */
#define HIPERR_OUT_OF_MEMORY(...) \
  (HIPERR_DETAIL_CHECK(#__VA_ARGS__, hipErrorOutOfMemory, (__VA_ARGS__)) == hipErrorOutOfMemory)

#define HIPERR_DETAIL_LAUNCH(...) \
  __extension__({                 \
    __VA_ARGS__;                  \
    hipGetLastError();            \
  })

#define HIPERR_DETAIL_LAUNCH_SYNC(...)                                        \
  __extension__({                                                             \
    const hipError_t hiperr_launched = HIPERR_DETAIL_LAUNCH(__VA_ARGS__);     \
    hiperr_launched == hipSuccess ? hipDeviceSynchronize() : hiperr_launched; \
  })

#define HIPERR_DETAIL_CHECK(text, tolerated, call) \
  __extension__({                                  \
    (void)hipGetLastError();                       \
    const hipError_t hiperr_result = call;         \
    if (hiperr_result != hipSuccess) {             \
      (void)hipGetLastError();                     \
      if (hiperr_result != (tolerated)) {          \
        HIPERR_ON_FAILURE(hiperr_result, text);    \
      }                                            \
    }                                              \
    hiperr_result;                                 \
  })

#endif
