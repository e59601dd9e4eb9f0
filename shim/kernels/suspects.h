// The suspects for a fault or a hang: the launches that are not yet known to have ended well. Each kernel,
// site and stream has one entry, so the file does not grow with the launches, and outlives an abort.
#pragma once

#include "shim/base/call.h"

// What must be kept from before a launch until after it.
struct suspect {
  uint32_t id;      // of its RECORD_LAUNCH, or 0
  bool lacks_name;  // the entry is new, and its kernel can be named only after the launch
  uint32_t site;    // with the whole stack; 0 if a short one is to do
  uint64_t *number; // in that entry
  uint64_t earlier_number;
};

// At the first call, when the runtime reads the environment too.
void suspects_begin(void);
bool suspects_launches_block(void);

// `site` is the call's, if that has been taken already, or 0.
struct suspect suspects_before_launch(const struct call *call, uint32_t site);
void suspects_after_launch(const struct call *call, struct suspect suspect, int result);

// A quicker pair, for a launch that has a short stack and that the thread has made lately; else the id is 0.
// The second is only for a success.
struct suspect suspects_before_repeat(const struct call *call);
void suspects_after_repeat(struct suspect suspect);

// Gives the number up to which a wait that begins now covers the launches.
uint64_t suspects_before_wait(void);
void suspects_after_wait(const struct call *call, uint64_t number);

// Handles of kernels may now come to mean other kernels.
void suspects_forget_handles(void);
