// Allocations from the pools, and host memory that the program has pinned.
#pragma once

// From now on, pinned memory has an address with PINNED_ALIAS on the device.
void allocations_alias_pins(void);
