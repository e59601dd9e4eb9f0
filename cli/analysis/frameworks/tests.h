// What the rest of hiperr asks about tests, whichever framework they belong to. Names are interned.
#pragma once

#include "cli/analysis/frameworks/call_stack.h"

// Keeps what it has learnt of each binary, whose struct code must live as long as the process.
struct test_finder *test_finder_new(void);

struct found_test {
  const char *name; // NULL if there is none; "Suite.*" if only the suite is known
  const char *type; // the TypeParam of a typed test, or NULL
  size_t frame;     // the machine frame that the framework called; the stack's depth if none
};
struct found_test test_finder_find(struct test_finder *finder, const struct call_stack *stack);

// The test that a function is or lies within, by its short name alone; else NULL.
const char *test_of_function(struct test_finder *finder, struct code *code, const char *function);

// Whether a function, by its qualified name, or a Python file is a framework's own. Either may be NULL.
bool is_framework_function(const char *function);
bool is_framework_script(const char *path);

// Whether a name that a framework has printed belongs to the test.
bool test_is_instance(const char *printed, const char *test);

// Whether both are known, and cannot be the same test.
bool tests_differ(const char *one, const char *other);
