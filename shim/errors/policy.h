// Whose answers the readers get.
#pragma once

#include <stdbool.h>

#include "common/model.h"

// Once the observed runtime is known.
void policy_begin(void);

// The mode's rule, which under `native` is the observed runtime's own.
extern enum rule policy_rule __attribute__((visibility("hidden")));

// Whether the answers come from the model. If not, hiperr only watches.
extern bool policy_emulates __attribute__((visibility("hidden")));

// Whether the function works even where the runtime lacks it, as hipExtGetLastError does in a chosen mode.
bool policy_stands_in_for(int function);
