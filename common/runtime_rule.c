#include "common/runtime_rule.h"

#include <stdlib.h>

static enum release release_of(bool (*exports)(const char *symbol, void *runtime), void *runtime) {
  if (exports("cudaGetLastError", runtime))
    return RELEASE_CUDA;
  if (exports("hipLaunchKernelExC", runtime))
    return RELEASE_7_0;
  if (exports("hipStreamBatchMemOp", runtime))
    return RELEASE_6_4;
  return exports("hipGetDevicePropertiesR0600", runtime) ? RELEASE_6_0 : RELEASE_5;
}

struct runtime_traits
runtime_traits_given(const char *preview, bool (*exports)(const char *symbol, void *runtime), void *runtime) {
  enum release release = release_of(exports, runtime);
  // To the runtime the variable is a set of bits, so "true" and "2" leave the rule alone.
  bool previews = release == RELEASE_6_4 && preview && strtol(preview, NULL, 10) & 1;
  bool is_sticky = release == RELEASE_CUDA || release >= RELEASE_7_0 || previews;
  return (struct runtime_traits){.release = release,
                                 .rule = is_sticky ? RULE_STICKY : RULE_LEGACY,
                                 .has_last_call_slot = release >= RELEASE_6_4,
                                 .tells_debuggers = exports("__hipOnError", runtime)};
}

struct runtime_traits runtime_traits_of(bool (*exports)(const char *symbol, void *runtime), void *runtime) {
  return runtime_traits_given(getenv("DEBUG_HIP_7_PREVIEW"), exports, runtime);
}
