// Looking into the real runtime's slots for this thread. Never done after a success.
//
// Where hiperr emulates, it empties them after each failure, so whatever a read then finds there comes from a
// call that it did not see, or cannot be cleared. Where it only watches, it leaves the stored error alone and
// takes just the last call's result, for which the model then stands in.
#ifndef HIPERR_PRELOAD_RUNTIME_SLOTS_H
#define HIPERR_PRELOAD_RUNTIME_SLOTS_H

#include "core/model.h"

// Empties both slots. A runtime with one slot gives its content for both.
struct slots runtime_slots_take(void);

// What the last call stored, without disturbing what hipGetLastError gives.
int runtime_slots_take_last_call(void);

#endif
