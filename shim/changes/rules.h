// The rows of common/tables/hip_changes.def.
#pragma once

#include "common/changes.h"
#include "common/runtime_rule.h"
#include "shim/changes/arguments.h"

struct change_rule {
  int function;
  enum change_condition condition;
  enum subject subject;
  int before, after;
};

extern const struct change_rule change_rules[];
extern const size_t change_rule_count;

// Once, before the next two.
void rules_index(void);

// A function's rules in order; NULL after the last.
const struct change_rule *rules_first(int function);
const struct change_rule *rules_next(const struct change_rule *rule);

// Whether this release may let a call pass that the rule has HIP 7 refuse.
bool rule_is_news(const struct change_rule *rule, enum release release);

const char *rule_word(const struct change_rule *rule);
