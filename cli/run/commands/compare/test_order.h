// Whether two runs of a command can be compared although their tests may be shuffled.
#pragma once

#include "cli/run/commands/compare/differences.h"

// Whether they ran their tests in different orders, where that matters. It does only if there is a finding,
// as otherwise no test has left an error for a later one.
bool differ_in_test_order(const struct pair *pair, struct report *report);
