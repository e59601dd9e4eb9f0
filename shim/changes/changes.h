// Records the calls that behave otherwise from HIP 7.0 on, by the rules of common/tables/hip_changes.def.
#pragma once

#include "shim/changes/past_call.h"

// How HIP 7 would answer a call, given the captures at its start. All zero if it would let it pass.
struct forecast {
  const struct change_rule *refusal;
  struct past_call capture_begun_by;
};

#ifdef HIPERR_NVIDIA
static inline void changes_begin(void) {
}
static inline struct forecast changes_before(const struct call *call) {
  (void)call;
  return (struct forecast){0};
}
static inline void changes_after(struct call *call, struct forecast forecast, int result) {
  (void)call, (void)forecast, (void)result;
}
#else
// At the first call.
void changes_begin(void);

// Around the real function. A failure needs no changes_before.
struct forecast changes_before(const struct call *call);
void changes_after(struct call *call, struct forecast forecast, int result);
#endif
