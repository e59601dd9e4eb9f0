// Changes a command so that it runs fewer tests, or runs them in a fixed order.
#pragma once

#include "cli/analysis/binary/binary.h"
#include "cli/analysis/frameworks/results/outcomes.h"

// From the narrowest.
enum test_scope {
  SCOPE_TEST,    // one test, or a few more
  SCOPE_PROCESS, // all the tests that share a process with it
  SCOPE_COMMAND,
};

struct test_selection {
  const char *test;           // may be NULL
  const char *program;        // the path of the program that it is in; may be NULL
  const struct outcomes *ran; // by the whole command
  const char *folder;         // for files that the command needs
};

// Narrows the words and variables as far as it can, but not below `scope`. Returns the scope that they have.
enum test_scope select_tests(const struct test_selection *selection, enum test_scope scope, char ***command,
                             char ***environment);

// Adds the variables that make shuffled tests run in the same order each time, unless they are set. Takes
// over the environment, as g_environ_setenv does.
char **fix_test_order(char **environment);

// Whether the file holds a framework that, with this command, runs its tests in one order whatever its seed
// is.
bool keeps_declared_order(const struct binary *file, const char *command_line);
