// Reports accesses outside an allocation or beyond the LDS, which a card lets pass. They cost nothing to look
// for: windows and the LDS end where the bounds do, so only such an access leaves the fast path.
#pragma once

#include "../wave.h"

struct lane_access {
  uint64_t address; // a flat one
  unsigned size, lane;
  enum direction direction;
  bool is_scalar;
};

struct kernel_fault fault_of_access(const struct wave *wave, const struct step *step,
                                    const struct lane_access *access, enum kernel_fault_kind kind);

// Counts a lane whose access is out of bounds from `first_outside` on, unless correct code makes such reads.
void note_overrun(struct wave *wave, const struct step *step, const struct lane_access *access,
                  uint64_t first_outside);

// Reports the lanes that were counted, as one finding.
ALWAYS_INLINE void report_overrun(struct group_shared *group) {
  if (UNLIKELY(group->overrun.count)) {
    group->launch->report(group->launch->context, &group->overrun);
    group->overrun.count = 0;
  }
}
