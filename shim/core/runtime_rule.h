// Which rule a runtime follows by itself, told from its exports so that nothing has to start it.
#ifndef HIPERR_CORE_RUNTIME_RULE_H
#define HIPERR_CORE_RUNTIME_RULE_H

#include <stdbool.h>

#include "core/model.h"

struct runtime_traits {
  enum rule rule;
  bool has_last_call_slot; // hipExtGetLastError has a slot of its own
};

// `exports` says whether the runtime, HIP or CUDA, defines a symbol. DEBUG_HIP_7_PREVIEW is taken into
// account.
struct runtime_traits runtime_traits_of(bool (*exports)(const char *symbol, void *runtime), void *runtime);

#endif
