// GoogleTest's names, told from the classes that its macros declare.
#ifndef HIPERR_CLI_REPORT_GTEST_NAMES_H
#define HIPERR_CLI_REPORT_GTEST_NAMES_H

#include "cli/report/code/binary.h"

// "Suite.Name", interned, if the shortened function is a test's body or lies within one; else NULL.
// `literals` is a cache for this binary, which starts as NULL.
const char *gtest_name(const char *function, const struct binary *binary, GHashTable **literals);

// Whether `printed`, such as "Prefix/Suite/0.Name/3", is an instance of the test "Suite.Name".
bool gtest_is_instance(const char *printed, const char *test);

#endif
