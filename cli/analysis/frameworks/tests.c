#include "cli/analysis/frameworks/tests.h"

#include "cli/analysis/frameworks/frameworks.h"
#include "cli/text.h"

#include <string.h>

struct test_finder {
  GHashTable *binaries[FRAMEWORK_COUNT]; // from a struct code to its test_functions, or to NULL
};

struct test_finder *test_finder_new(void) {
  struct test_finder *finder = g_new(struct test_finder, 1);
  for (size_t i = 0; i < FRAMEWORK_COUNT; i++)
    finder->binaries[i] = g_hash_table_new(NULL, NULL);
  return finder;
}

// NULL if the binary has nothing of that framework.
static struct test_functions *functions_in(struct test_finder *finder, size_t framework, struct code *code) {
  void *functions = NULL;
  if (!code || g_hash_table_lookup_extended(finder->binaries[framework], code, NULL, &functions))
    return functions;
  if (frameworks[framework]->mark && binary_holds_text(code_binary(code), frameworks[framework]->mark)) {
    functions = test_functions_new(code);
    frameworks[framework]->find_tests(functions);
  }
  g_hash_table_insert(finder->binaries[framework], code, functions);
  return functions;
}

const char *test_of_function(struct test_finder *finder, struct code *code, const char *function) {
  const char *test = NULL;
  for (size_t i = 0; !test && i < FRAMEWORK_COUNT; i++) {
    struct test_functions *functions = frameworks[i]->test_of_function ? functions_in(finder, i, code) : NULL;
    test = functions ? frameworks[i]->test_of_function(functions, function) : NULL;
  }
  return test;
}

// Where a compiler has merged equal bodies, the symbols and the debug information name only one of them.
static bool is_shared(struct test_finder *finder, const struct machine_frame *frame) {
  for (size_t i = 0; i < FRAMEWORK_COUNT; i++) {
    const struct test_functions *functions = functions_in(finder, i, frame->code);
    if (functions && test_functions_owner(functions, frame->return_address - 1).is_shared)
      return true;
  }
  return false;
}

// This also knows a lambda of a test that runs on another thread.
static struct found_test find_by_name(struct test_finder *finder, const struct call_stack *stack) {
  for (size_t i = 0; i < stack->depth; i++)
    for (const char *const *function = stack->frames[i].functions; function && *function; function++) {
      const char *test = test_of_function(finder, stack->frames[i].code, *function);
      if (test && !is_shared(finder, &stack->frames[i]))
        return (struct found_test){.name = test, .frame = i};
    }
  return (struct found_test){.frame = stack->depth};
}

// A framework calls its tests through pointers.
static bool may_call_test(const struct machine_frame *frame, const struct framework *framework) {
  if (frame->functions && *frame->functions && !strstr(*frame->functions, framework->namespace))
    return false;
  struct instruction call = {
      .next = binary_function_at(code_binary(frame->code), frame->return_address - 1).start};
  while (call.next && call.next < frame->return_address)
    if (!code_decode(frame->code, call.next, &call))
      return false;
  return call.operation == OP_CALL && call.target.kind != OPERAND_NUMBER &&
         !operand_is_fixed_memory(&call.target);
}

static struct owner owner_of_frame(struct test_finder *finder, size_t framework,
                                   const struct call_stack *stack, size_t index, bool by_jump) {
  const struct machine_frame *frame = &stack->frames[index], *caller = frame + 1;
  struct test_functions *functions = functions_in(finder, framework, frame->code);
  if (functions && !by_jump)
    return test_functions_owner(functions, frame->return_address - 1);
  const struct framework *own = frameworks[framework];
  if (!functions || index + 1 == stack->depth || !functions_in(finder, framework, caller->code) ||
      !may_call_test(caller, own))
    return (struct owner){0};
  unsigned role = own->role_of_callee ? own->role_of_callee(caller, stack->depth - index - 1) : 0;
  return test_functions_jumper(functions, frame->return_address - 1, role);
}

// From the outside in, as a test's body may call a function that belongs to its whole suite.
static struct found_test find_by_address(struct test_finder *finder, const struct call_stack *stack,
                                         bool by_jump) {
  for (size_t i = stack->depth; i-- > 0;)
    for (size_t framework = 0; framework < FRAMEWORK_COUNT; framework++) {
      struct owner owner = owner_of_frame(finder, framework, stack, i, by_jump);
      if (owner.test)
        return (struct found_test){owner.test, owner.type, i};
    }
  return (struct found_test){.frame = stack->depth};
}

struct found_test test_finder_find(struct test_finder *finder, const struct call_stack *stack) {
  struct found_test named = find_by_name(finder, stack), found = find_by_address(finder, stack, false);
  if (named.name && named.name != found.name)
    found = named;
  if (!found.name)
    found = find_by_address(finder, stack, true);
  for (size_t i = 0; !found.name && i < FRAMEWORK_COUNT; i++)
    found.name = frameworks[i]->test_of_script ? frameworks[i]->test_of_script(stack) : NULL;
  return found;
}

bool is_framework_function(const char *function) {
  for (size_t i = 0; function && i < FRAMEWORK_COUNT; i++)
    if (frameworks[i]->namespace && g_str_has_prefix(function, frameworks[i]->namespace))
      return true;
  return false;
}

// The package of the standard library or of site-packages that holds a file, interned; NULL if none does.
static const char *installed_package(const char *path) {
  g_auto(GStrv) found = match("^.*/(?:lib(?:64)?/python3\\.\\d+t?|(?:site|dist)-packages)/([^/]+)/", path);
  return found ? intern(found[1]) : NULL;
}

bool is_framework_script(const char *path) {
  const char *package = path ? installed_package(path) : NULL;
  for (size_t i = 0; package && i < FRAMEWORK_COUNT; i++)
    if (frameworks[i]->packages && g_strv_contains(frameworks[i]->packages, package))
      return true;
  return false;
}

bool test_is_instance(const char *printed, const char *test) {
  bool is_instance = g_str_equal(printed, test);
  for (size_t i = 0; !is_instance && i < FRAMEWORK_COUNT; i++)
    is_instance = frameworks[i]->is_instance && frameworks[i]->is_instance(printed, test);
  return is_instance;
}

static bool is_in_suite(const char *test, const char *suite) {
  return g_str_has_suffix(suite, ".*") && strncmp(test, suite, strlen(suite) - 1) == 0;
}

bool tests_differ(const char *one, const char *other) {
  return one && other && !g_str_equal(one, other) && !is_in_suite(one, other) && !is_in_suite(other, one);
}
