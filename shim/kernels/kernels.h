// What the records say of kernels: their faults, who launched them, and why a launch was refused. Without
// HIPERR_RECORD_DIR, each function does nothing.
#pragma once

#include "shim/kernels/suspects.h"

// At the first call, and not under process_lock. Several threads may do this at once.
void kernels_begin(void);

// What kernels_after needs to know of the moment before the call.
struct kernels_state {
  struct suspect suspect;
  uint64_t covered; // by a wait
};

// Around the real function, and before the model hears of its result. A failure needs no kernels_before.
struct kernels_state kernels_before(const struct call *call);
void kernels_after(struct call *call, const struct kernels_state *before, int result);

// Makes a launch that needs nothing but its place among the suspects, and that repeats a recent one. That
// spares it the rest of the slow path, unless it fails: then kernels_after is due. False if it is no such
// launch.
bool kernels_repeat_launch(struct call *call, struct kernels_state *state, int *result);

// For the return address of a call of abort. Safe wherever abort is, unless that address is the runtime's.
void kernels_note_abort(uintptr_t caller);
