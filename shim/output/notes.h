// What the records say beside the failures.
#pragma once

#include "common/record.h"

// Tells the user of something beside the findings, each text once: in the records, or on stderr if there are
// none. The cause is one of record.h.
__attribute__((format(printf, 2, 3))) void notice(const char *cause, const char *format, ...);

// After a failure of the runtime's: whether no GPU was found, so that no program could have done better.
bool gpu_is_missing(int error);

// After a launch: notes it if the software GPU skips the bodies of kernels.
void gpu_note_skipped_kernels(void);
