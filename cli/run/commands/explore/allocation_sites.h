// What `hiperr explore` asks of one run's records, which are from load_records.
#pragma once

#include <sys/types.h>

#include "cli/analysis/sites/site.h"

struct allocation {
  uint64_t key;   // for HIPERR_EXPLORE
  uint64_t bytes; // of the first occurrence
  const struct site *site;
  const char *program; // in which it first occurred, interned; may be NULL
};

// The allocations (struct allocation) whose keys are not yet in the set `known`, in the order in which they
// first occurred. With `after_failure`, only those that follow an injected failure in their process.
GArray *new_allocation_sites(const GPtrArray *records, struct site_table *sites, GHashTable *known,
                             bool after_failure);

// From best to worst.
enum handling {
  HANDLING_NOT_REACHED,
  HANDLING_CLEARED,    // seen and cleared before it could reach another check: correct code
  HANDLING_READ_LATER, // seen, but left for another check to read
  HANDLING_LEAKED,     // seen, and left where nothing read it
  HANDLING_IGNORED,    // never seen: a `lost` finding
};

// The worst that became of a failure injected at this site.
enum handling handling_at(const GPtrArray *records, struct site_table *sites, const struct site *site);

// The records of a process in which a failure was injected at this site, or NULL.
const struct record_file *process_failed_at(const GPtrArray *records, struct site_table *sites,
                                            const struct site *site);

// Whether a process other than `except` ended without a call of exit, after it had allocated or, with
// `needs_injection`, after an injected failure.
bool allocator_never_exited(const GPtrArray *records, pid_t except, bool needs_injection);
