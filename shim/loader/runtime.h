// The copies of the runtime in the process. The first one used is observed; others are only passed their
// calls.
#pragma once

#include "common/runtime_rule.h"
#include "shim/base/functions.h"
#include "shim/loader/modules.h"

struct runtime {
  struct module *module;
  struct runtime_traits traits;
  void *_Atomic handle;          // see runtime_handle
  void *own[FUNCTION_COUNT];     // its definitions, for hiperr's own questions
  void *targets[FUNCTION_COUNT]; // where the program's calls go: there, or to a later preload
};

extern const struct runtime *_Atomic observed_runtime __attribute__((visibility("hidden")));

// The copy that the module is, or NULL.
const struct runtime *runtime_in_module(struct module *module);

// A handle of the copy, which keeps it loaded from then on.
void *runtime_handle(const struct runtime *runtime);

// Keeps every copy loaded that has been used. Due before anything is unloaded.
void runtime_keep_loaded(void);

// Anything that the observed runtime exports, or NULL.
void *runtime_export(const char *symbol);
