#include "shim/errors/policy.h"

#include "shim/base/process.h"
#include "shim/loader/runtime.h"

enum rule policy_rule;
bool policy_emulates;

void policy_begin(void) {
  if (settings.mode == MODE_NATIVE)
    policy_rule = observed_runtime->traits.rule;
  else
    policy_rule = settings.mode == MODE_LEGACY ? RULE_LEGACY : RULE_STICKY;
  policy_emulates = settings.mode != MODE_NATIVE || settings.legacy_for[0] || settings.injections.count > 0 ||
                    settings.memory_limit != MEMORY_LIMIT_NONE || settings.explore_key_count > 0;
}

bool policy_stands_in_for(int function) {
  return role_reads(function_role(function)) && settings.mode != MODE_NATIVE;
}
