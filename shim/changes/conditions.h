// The rows of common/tables/hip_changes.def, and whether one applies to a call.
#pragma once

#include "common/changes.h"
#include "common/runtime_rule.h"
#include "shim/changes/arguments.h"
#include "shim/output/sites.h"

struct change {
  int function;
  enum change_condition condition;
  enum subject subject;
  int before, after;
};

extern const struct change change_table[];
extern const size_t change_count;

// Once, before the next two.
void changes_index(void);

// A function's changes in order; NULL after the last.
const struct change *first_change(int function);
const struct change *next_change(const struct change *change);

// Whether this release may let a call pass that the change has HIP 7 refuse.
bool change_is_unenforced(const struct change *change, enum release release);

const char *change_word(const struct change *change);

struct match {
  bool holds;
  uint64_t stream;          // for which it holds
  struct past_call related; // began the capture, or destroyed the stream
};

// Whether the captures are as the change's condition has it.
struct match condition_on_captures(const struct change *change, const struct call *call);

// Whether its subject is a stream that is known to be destroyed.
struct match condition_on_destroyed_stream(const struct change *change, const struct call *call);

// Whether the change's condition explains this failure.
struct match condition_of_failure(const struct change *change, const struct call *call, int error);
