// Queues of packets, each carried out in order. Both functions need the monitor's lock.
#pragma once

#include <stdbool.h>

// Completes one packet, and says whether it could. It starts the kernels that it meets on the way.
bool queues_advance(void);

// Ends the kernels that have been launched so far, running or not, so that their packets complete.
// With a reason, a line names each that was running.
void queues_interrupt(const char *reason);
