// Tells a wave that waits for a flag or a lock in LDS from one that races for it. Their instructions are the
// same, and whether the wave did wait depends on the order of the turns. So a copy of it is run to see.
#pragma once

#include "lds_log.h"

// Whether the wave, going on at this step, would read the byte again and again if the access with this index
// in the log had not been made.
bool would_poll(const struct wave *wave, const struct step *step, uint32_t byte, uint64_t undone);
