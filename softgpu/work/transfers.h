// Copies by the copy engines, which wait for signals as packets do. Both functions need the monitor's lock.
#pragma once

#include "box.h"

void transfers_add(struct box box, uint32_t count, const hsa_signal_t *dependencies, hsa_signal_t completion);

// Runs the first transfer that is ready, and says whether there was one.
bool transfers_advance(void);
