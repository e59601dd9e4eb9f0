// HIPERR_LOG: a line for each event, for a person to read while the program runs.
#pragma once

#include "common/model.h"
#include "shim/base/call.h"
#include "shim/output/sites.h"

struct read {
  int answers[RULE_COUNT];
  int given;
  bool is_kept_legacy;
  const struct origin *origin; // of the error on which the rules differ
};

// Creates the log file, so that an empty one shows that there was nothing to log.
void log_begin(void);

// What a later log_read will need to know of a failing call.
struct origin log_origin_of(const struct call *call);

// Each writes a line if the level asks for it.
void log_call(const struct call *call, int result, bool is_stored);
void log_change(const struct call *call, const char *condition, int result,
                int result_on_7); // below 0: undefined
void log_read(const struct call *call, const struct read *read);
