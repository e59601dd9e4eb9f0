// What is said of a kernel's bad access, trap or race. The texts are interned.
#pragma once

#include "cli/analysis/judge/incident.h"

// An entry of the software GPU's, with its sites. Those of the host may be NULL.
struct kernel_event {
  const struct record_kernel_event *record;
  const char *kernel, *text;
  const struct site *access, *earlier; // in the kernel; `earlier` only in a race
  const struct site *launch, *allocation, *free;
};

// Fills in the condition, the meaning, the labels and the fix.
void describe_kernel_event(struct incident *incident, const struct kernel_event *event);
