// Which history of a failure is which mistake. docs/findings.md says the same in prose.
#pragma once

#include "cli/analysis/judge/incident.h"

enum fact {
  // Of the failure and its process
  IS_NOT_READY = 1 << 0,
  IS_UNSTORED = 1 << 1,
  WAS_KILLED = 1 << 2, // before the thread made another call
  IS_DAMAGED = 1 << 3, // its record file, so that steps may be missing
  // Of its history so far
  SEEN = 1 << 4,        // the program used it under the legacy rule: the call's result or outputs, or a read
  MAYBE_SEEN = 1 << 5,  // by a result whose use could not be told
  NO_EVIDENCE = 1 << 6, // by code that is not at hand
  CLEARED = 1 << 7,
  CLEARED_IF_STICKY = 1 << 8, // by a drain that runs only where a Peek finds an error
  DRAINED_AT_ONCE = 1 << 9,   // the result is dropped, and a drain comes next
  REPLACED_AT_ONCE = 1 << 10, // the result is dropped, and another failure comes next
  RETRIED = 1 << 11,          // replaced by a failure that has the same handler
  STOPS_PROGRAM = 1 << 12,
  HAS_FINDING = 1 << 13,
  // Of one read whose result is not dropped
  LEGACY_GETS_IT = 1 << 14,
  STICKY_GETS_IT = 1 << 15,
  KEPT_LEGACY = 1 << 16, // by HIPERR_LEGACY_FOR
  ONLY_COMPARED = 1 << 17,
  IN_OTHER_TEST = 1 << 18,
};

// Beside the kinds of finding, a row can give one of these.
enum { VERDICT_FINE = KIND_NONE, VERDICT_STOPPED, VERDICT_KILLED, VERDICT_GAP };

struct policy {
  unsigned facts;
  int verdict;
  const char *reason; // for --explain
};

// For a read whose result is not dropped. The reason follows "that read".
const struct policy *policy_for_read(unsigned facts);
// For the occurrences that have no further step.
const struct policy *policy_for_end(unsigned facts);
