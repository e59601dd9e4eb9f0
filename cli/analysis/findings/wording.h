// What a finding says, in every format. The texts are not yet safe to print; the caller frees those that are
// not const.
#pragma once

#include "cli/analysis/findings/kinds.h"

// "16 TiB"
char *format_bytes(uint64_t bytes);

// "stale hipErrorOutOfMemory"
char *wording_title(const struct incident *incident);
// The title, and why it matters.
char *wording_headline(const struct incident *incident);
// What to change, and where.
char *wording_fix(const struct incident *incident);

// One of the calls that a finding is about.
struct event {
  char *action; // "left by hipMalloc(16 TiB)"
  const struct site *site;
  uint64_t calls_later; // 0 if unknown
};

// Of struct event: the origin, then the other end.
GArray *wording_events(const struct incident *incident);
