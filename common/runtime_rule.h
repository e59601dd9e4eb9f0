// Which rule a runtime follows by itself, told from its exports so that nothing has to start it.
#pragma once

#include <stdbool.h>

#include "common/model.h"

// The least release that a runtime can be.
enum release { RELEASE_CUDA = 1, RELEASE_5 = 500, RELEASE_6_0 = 600, RELEASE_6_4 = 604, RELEASE_7_0 = 700 };

struct runtime_traits {
  enum release release;
  enum rule rule;
  bool has_last_call_slot; // hipExtGetLastError has a slot of its own
  bool tells_debuggers;    // each stored failure, and each peek that finds one, calls __hipOnError
};

// `exports` says whether the runtime, HIP or CUDA, defines a symbol. `preview` is the value of
// DEBUG_HIP_7_PREVIEW, or NULL.
struct runtime_traits runtime_traits_given(const char *preview,
                                           bool (*exports)(const char *symbol, void *runtime), void *runtime);

// The same, under this process's environment.
struct runtime_traits runtime_traits_of(bool (*exports)(const char *symbol, void *runtime), void *runtime);
