// What hiperr knows of one test framework. Each has a file that fills this in, and leaves NULL what it lacks.
#pragma once

#include "cli/analysis/frameworks/binaries/test_functions.h"
#include "cli/analysis/frameworks/call_stack.h"
#include "cli/analysis/frameworks/results/outcomes.h"

struct framework {
  // Its own code.
  const char *namespace;       // as in "testing::"
  const char *const *packages; // its Python packages, as in "_pytest", up to a NULL

  // Compiled tests.
  const char *mark; // text that a binary holds if it has the framework or tests of it, stripped or not
  void (*find_tests)(struct test_functions *functions);
  // The test that a function is or lies within, by its short name alone.
  const char *(*test_of_function)(struct test_functions *functions, const char *function);
  // The role of the function that the first of these frames has called, as `struct owner` has it.
  unsigned (*role_of_callee)(const struct machine_frame *frames, size_t count);

  // Interpreted tests. Like all names of tests, the result is interned, or NULL.
  const char *(*test_of_script)(const struct call_stack *stack);

  // Whether the name that the framework prints belongs to the test as the above name it.
  bool (*is_instance)(const char *printed, const char *test);

  // Takes a line of output without colours. True if no other framework is to see it. `state` is what it
  // keeps from line to line: `state_size` bytes, which start as zeros.
  bool (*read_line)(struct outcomes *outcomes, void *state, const char *line);
  size_t state_size;
  // After the last line. `feed` reads further output that the framework has put elsewhere.
  void (*finish)(struct outcomes *outcomes, void (*feed)(struct outcomes *, const char *, size_t));

  // The variables that make it shuffle its tests alike in every run, as NAME=VALUE up to a NULL.
  const char *const *fixed_order;
  // Text in the binaries of those releases that print a seed, but shuffle only if they are given
  // `order_flag`.
  const char *unshuffled_mark, *order_flag;

  // For a driver of whole programs: narrows a command to those of its tests. False if it cannot.
  bool (*select_programs)(char **names, char ***command);
  // Narrows a command to the test, of which `instances` holds the printed names that the whole command ran.
  // It may put files into `folder`. False if it cannot, as when the name is not of this framework's form.
  bool (*select)(const char *test, char **instances, const char *folder, char **command, char ***environment);
};
