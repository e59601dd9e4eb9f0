#include "cli/analysis/frameworks/selection.h"

#include "cli/analysis/frameworks/frameworks.h"
#include "cli/analysis/frameworks/tests.h"

#include <string.h>

// Returns how many it has added.
static size_t add_instances(GPtrArray *instances, const struct outcomes *outcomes, const char *test) {
  size_t before = instances->len;
  for (guint i = 0; test && outcomes && i < outcomes->tests->len; i++) {
    const struct test *printed = outcomes->tests->pdata[i];
    if (test_is_instance(printed->name, test))
      g_ptr_array_add(instances, printed->name);
  }
  return instances->len - before;
}

// The driver's tests that ran the selected one, by their output or their own names; else those of its
// program.
static GPtrArray *find_owners(const struct test_selection *selection, GPtrArray *instances) {
  g_autoptr(GPtrArray) by_name = g_ptr_array_new();
  g_autoptr(GPtrArray) by_program = g_ptr_array_new();
  for (guint i = 0; i < selection->ran->tests->len; i++) {
    struct test *outer = selection->ran->tests->pdata[i];
    if (!outer->command)
      continue;
    if (add_instances(instances, outer->inner, selection->test) ||
        (selection->test && test_is_instance(outer->name, selection->test)))
      g_ptr_array_add(by_name, outer);
    if (selection->program && g_strv_contains((const char *const *)outer->command, selection->program))
      g_ptr_array_add(by_program, outer);
  }
  return by_name->len ? g_steal_pointer(&by_name) : g_steal_pointer(&by_program);
}

static bool select_programs(const GPtrArray *owners, char ***command) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < owners->len; i++)
    g_ptr_array_add(names, ((const struct test *)owners->pdata[i])->name);
  g_ptr_array_add(names, NULL);
  for (size_t i = 0; owners->len && i < FRAMEWORK_COUNT; i++)
    if (frameworks[i]->select_programs && frameworks[i]->select_programs((char **)names->pdata, command))
      return true;
  return false;
}

static bool has_a_process_each(const GPtrArray *owners) {
  for (guint i = 0; i < owners->len; i++)
    if (outcomes_total(((const struct test *)owners->pdata[i])->inner) != 1)
      return false;
  return true;
}

enum test_scope select_tests(const struct test_selection *selection, enum test_scope scope, char ***command,
                             char ***environment) {
  g_autoptr(GPtrArray) instances = g_ptr_array_new();
  add_instances(instances, selection->ran, selection->test);
  g_autoptr(GPtrArray) owners = find_owners(selection, instances);
  g_ptr_array_add(instances, NULL);

  bool has_programs = scope <= SCOPE_PROCESS && select_programs(owners, command);
  if (scope == SCOPE_TEST && selection->test && !(has_programs && has_a_process_each(owners)))
    for (size_t i = 0; i < FRAMEWORK_COUNT; i++)
      if (frameworks[i]->select && frameworks[i]->select(selection->test, (char **)instances->pdata,
                                                         selection->folder, *command, environment))
        return SCOPE_TEST;
  return has_programs ? SCOPE_PROCESS : SCOPE_COMMAND;
}

char **fix_test_order(char **environment) {
  for (size_t i = 0; i < FRAMEWORK_COUNT; i++)
    for (const char *const *variable = frameworks[i]->fixed_order; variable && *variable; variable++) {
      g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
      environment = g_environ_setenv(environment, parts[0], parts[1], false);
    }
  return environment;
}

bool keeps_declared_order(const struct binary *file, const char *command_line) {
  for (size_t i = 0; i < FRAMEWORK_COUNT; i++)
    if (frameworks[i]->unshuffled_mark && binary_holds_text(file, frameworks[i]->unshuffled_mark))
      return !strstr(command_line, frameworks[i]->order_flag);
  return false;
}
