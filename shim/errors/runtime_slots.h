// Looking into the real runtime's slots for this thread. Never done because of a success.
#pragma once

#include "common/model.h"

// Empties both slots, and gives what they held. A runtime with one slot gives its content for both.
struct slots runtime_slots_take(void);

// Gives the same, and leaves the stored error alone. The second slot is put back by a peek, so it comes
// through unchanged only if it was empty, or equal to the first.
struct slots runtime_slots_inspect(void);

// The last stored result. Where that has a slot of its own, it is emptied, as the next call would overwrite
// it.
int runtime_slots_last_result(void);

// Some successes are not stored, mostly during stream capture. So a sentinel, a harmless error, is left in
// the emptied last-call slot: as long as it is there, no success has been stored. Returns it, or 0 if the
// runtime has no such slot.
int runtime_slots_leave_sentinel(void);
