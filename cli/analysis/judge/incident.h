// What a judge finds in one process's records.
#pragma once

#include "cli/analysis/sites/site.h"

#include <string.h>

// In the order in which findings of one severity are reported. Each has a row in findings/kinds.c.
enum kind {
  KIND_STALE,
  KIND_LOST,
  KIND_CHANGED,
  KIND_OVERCOMMIT,
  KIND_NOT_READY,
  KIND_CROSS_TEST,
  KIND_LEAK,
  KIND_COUNT
};

enum severity { SEVERITY_ERROR, SEVERITY_WARNING };

// What is said of an incident. In these texts, findings/wording.c fills in fields: {call} is the origin's
// call, {place} the line that handles its failure, {reader} the reader's line, and {api} "hip" or "cuda".
struct verdict {
  enum severity severity;
  const char *meaning;     // "the program never sees this failure"
  const char *origin_verb; // "raised by"
  const char *reader_verb; // "read by"
  const char *fix;         // "check the result of {call} at {place}"
};

// Occurrences that went wrong in the same way. The texts are interned.
struct incident {
  enum kind kind;
  const char *error;         // NULL if no call failed
  const char *kernel;        // mangled; NULL if it is no launch
  uint32_t flags;            // enum record_failure_flags
  const char *runtime;       // the library's path; filled in when the incident is merged
  const struct site *origin; // with FAILURE_UNSEEN, the first call after the one that failed
  const struct site
      *previous; // with FAILURE_UNSEEN, the last call before it; else what invalidated the capture
  const struct site *reader;      // the other end; may be NULL
  const struct site *replaced_by; // of a leak that did not last until its thread ended
  uint64_t count;
  uint64_t bytes; // these three are 0 where they do not apply
  uint64_t device_bytes;
  uint64_t calls_later;

  // What release 0.1.0 made of it, where that was another kind: its baselines and suppressions still apply.
  struct {
    bool differs;
    enum kind kind;
    const struct site *reader;
  } former;

  // For a kind whose judge has many rules: the one that was broken, and what to say in place of the kind's
  // row.
  const char *rule; // a fixed word, as it goes into the fingerprint
  struct verdict verdict;
};

static inline struct incident as_judged_formerly(struct incident incident) {
  if (incident.former.differs) {
    incident.kind = incident.former.kind;
    incident.reader = incident.former.reader;
  }
  return incident;
}

// Also true of HIP on its NVIDIA platform.
static inline bool runs_on_cuda(const struct site *site) {
  return strstr(site->call, "cuda");
}

static inline bool reads_the_ext_slot(const struct site *reader) {
  return g_str_equal(reader->call, "hipExtGetLastError");
}

// How a judge learns about a site, and where its incidents go.
struct history_observer {
  struct site_table *sites;
  void (*found)(void *context, const struct incident *incident);
  void *context;
  // Called for each site that the fate of a failure is judged by. May be NULL.
  void (*relied_on)(void *context, const struct site *site);
};
