// What the records say of the GPU itself.
#pragma once

#include <stdbool.h>

// After a failure of the runtime's: whether no GPU was found, so that no program could have done better.
bool gpu_is_missing(int error);

// After a launch: notes it if the software GPU skips the bodies of kernels.
void gpu_note_skipped_kernels(void);
