// One cause is one finding: what only follows from another incident of its process is listed under that one.
#pragma once

#include "cli/analysis/judge/incident.h"

struct causal_link {
  const struct incident *cause; // NULL if it stands alone
  // It is the cause itself, seen another way. Otherwise it only seems to follow, so it must still count where
  // the cause is suppressed or in the baseline.
  bool is_same;
};

// One link for each struct incident, to be freed. Each cause gets labels for its consequences.
struct causal_link *link_consequences(GArray *incidents);
