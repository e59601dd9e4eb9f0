// Whether a program goes on in the same way after either of two results of a call. docs/dev/data-flow.md
// tells how.
#pragma once

#include "cli/analysis/flow/step.h"
#include "cli/analysis/flow/use.h"

enum { MAX_PAIRED_READS = 3 };

struct comparison {
  enum use use;              // USE_NO_EVIDENCE if the result is returned from the chain's last frame
  const char *reason;        // interned; follows "the result"
  const char *advice;        // for USE_UNKNOWN
  struct code_address where; // of the instruction in a recorded function that the reason speaks of
  const char *receiver;      // the symbol of the function that gets the result itself as an argument, or NULL
  bool is_returned_as_is;    // with USE_NO_EVIDENCE
  bool clears;               // after the first result, the stored error is cleared on every path
  // The return addresses of the later reads that were taken to get the same two results.
  struct code_address paired[MAX_PAIRED_READS];
};

// With `ignores_copies`, to pass on or store the result itself is no difference.
struct comparison compare_results(struct call_chain chain, int one, int other, bool ignores_copies);
