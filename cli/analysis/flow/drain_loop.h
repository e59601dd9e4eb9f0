// Tells a branch that only serves to clear the stored error, as in `while (hipGetLastError()) {}`.
#pragma once

#include "cli/analysis/binary/code.h"
#include "cli/analysis/flow/callees.h"
#include "cli/analysis/flow/machine.h"

// Whether both arms come to the same place with nothing but further reads, which succeed, on the way.
bool branch_only_drains(struct code *code, const struct origin *origin, const struct machine *machine,
                        const struct instruction *branch);
