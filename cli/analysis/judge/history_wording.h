// What is said of a failure that was mishandled: `stale`, `lost`, `not-ready`, `cross-test` and `leak`.
#pragma once

#include "cli/analysis/judge/incident.h"

struct history_details {
  const char *runtime;            // the library's path; may be NULL
  const struct site *replaced_by; // of a leak that did not last until its thread ended
  const struct site *unknown;     // of which it could not be told whether the result is used; may be NULL
  const struct site *capture;     // what began the stream capture that the failure is about; may be NULL
  const struct entry *refusal;    // of a launch; may be NULL
  const char *missing_code;       // for a launch that found no code for its GPU, what the records say of that
  uint64_t calls_later;           // from the origin to the reader; 0 if unknown
};

// Fills in the labels, and unless it is a note also the meaning, the doubt and the fix.
void describe_history(struct incident *incident, const struct history_details *details);

// "the result of hipMalloc at sort.hip:41 is passed to printf (at sort.hip:42)"
const char *describe_use(const struct site *site);

static inline bool reads_the_ext_slot(const struct site *reader) {
  return g_str_equal(reader->call, "hipExtGetLastError");
}
