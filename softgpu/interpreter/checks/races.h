// Decides whether the newest access in a workgroup's log races with an earlier one, and reports it.
#pragma once

#include "lds_log.h"

// Checks it as a read before it is made, from the step that logged it, or as a write afterwards. A fetch is
// both.
void check_for_race(struct wave *wave, const struct step *step, enum direction direction);
