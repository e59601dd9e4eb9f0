// Whether a rule applies to a call.
#pragma once

#include "shim/changes/past_call.h"
#include "shim/changes/rules.h"

struct match {
  bool holds;
  uint64_t stream;          // for which it holds
  struct past_call related; // began the capture, or destroyed the stream
};

// Whether the captures are as the rule's condition has it.
struct match condition_on_captures(const struct change_rule *rule, const struct call *call);

// Whether the rule's condition explains this failure.
struct match condition_of_failure(const struct change_rule *rule, const struct call *call, int error);
