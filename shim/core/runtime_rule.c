#include "core/runtime_rule.h"

#include <stdlib.h>
#include <string.h>

static bool preview_is_on(void) {
  const char *value = getenv("DEBUG_HIP_7_PREVIEW");
  return value && (strcmp(value, "true") == 0 || strtol(value, NULL, 10) != 0);
}

struct runtime_traits runtime_traits_of(bool (*exports)(const char *symbol, void *runtime), void *runtime) {
  if (exports("cudaGetLastError", runtime))
    return (struct runtime_traits){.rule = RULE_STICKY};
  bool from_6_4 = exports("hipStreamBatchMemOp", runtime);
  bool from_7_0 = exports("hipLaunchKernelExC", runtime);
  bool sticky = from_7_0 || (from_6_4 && preview_is_on());
  return (struct runtime_traits){.rule = sticky ? RULE_STICKY : RULE_LEGACY, .has_last_call_slot = from_6_4};
}
