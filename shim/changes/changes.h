// Records the calls that behave otherwise from HIP 7.0 on, by the rows of common/tables/hip_changes.def.
#pragma once

#include "shim/output/sites.h"

// How HIP 7 would answer a call, given the captures at its start. All zero if it would let it pass.
struct refusal_on_7 {
  const struct change *change;
  struct past_call capture_begun_by;
};

#ifdef HIPERR_NVIDIA
static inline void changes_begin(void) {
}
static inline struct refusal_on_7 changes_before(struct call *call) {
  (void)call;
  return (struct refusal_on_7){0};
}
static inline void changes_after(struct call *call, struct refusal_on_7 refusal, int result) {
  (void)call, (void)refusal, (void)result;
}
static inline bool changes_stream_captures(uint64_t stream) {
  (void)stream;
  return false;
}
#else
// At the first call.
void changes_begin(void);

// Around the real function. A failure needs no changes_before.
struct refusal_on_7 changes_before(struct call *call);
void changes_after(struct call *call, struct refusal_on_7 refusal, int result);

// Of a stream as call_stream gives it.
bool changes_stream_captures(uint64_t stream);
#endif
