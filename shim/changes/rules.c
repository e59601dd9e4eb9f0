#include "shim/changes/rules.h"

const struct change_rule change_rules[] = {
#define CHANGE(function, condition, subject, before, after) \
  {FUNCTION_##function, IF_##condition, AT_##subject, before, after},
#include "common/tables/hip_changes.def"
};

enum { RULE_ROWS = sizeof change_rules / sizeof *change_rules };
const size_t change_rule_count = RULE_ROWS;

static const struct change_rule *first[FUNCTION_COUNT], *next[RULE_ROWS];

void rules_index(void) {
  for (size_t i = RULE_ROWS; i-- > 0;) {
    next[i] = first[change_rules[i].function];
    first[change_rules[i].function] = &change_rules[i];
  }
}

const struct change_rule *rules_first(int function) {
  return first[function];
}

const struct change_rule *rules_next(const struct change_rule *rule) {
  return next[rule - change_rules];
}

bool rule_is_news(const struct change_rule *rule, enum release release) {
  return release < (rule->before == rule->after ? RELEASE_6_4 : RELEASE_7_0);
}

const char *rule_word(const struct change_rule *rule) {
  static const char *const words[] = {
#define CONDITION(name, word, ...) word,
#include "common/tables/change_conditions.def"
  };
  return words[rule->condition];
}
