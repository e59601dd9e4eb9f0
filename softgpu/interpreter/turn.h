// Runs one wave's steps, through its branches and calls.
#pragma once

#include "wave.h"

// Runs until the wave stops for another reason, or has had its share, and adds to *instructions. Leaves
// wave->at where the wave goes on, or where it faulted. The wave's floating-point mode must be loaded.
enum stop take_turn(struct wave *wave, uint64_t *instructions);
