// pytest, with or without the workers of pytest-xdist. It keeps the running test's id in a variable.
#include "cli/analysis/frameworks/framework.h"
#include "cli/text.h"

#include <string.h>

// The variable ends in the phase, as in "test_a.py::test_b (call)".
static const char *test_of_script(const struct call_stack *stack) {
  const char *variable = stack->pytest_variable;
  const char *phase = g_str_has_suffix(variable, ")") ? g_strrstr(variable, " (") : NULL;
  return *variable ? intern_take(g_strndup(variable, phase ? (size_t)(phase - variable) : strlen(variable)))
                   : NULL;
}

// What follows the folders of an id; NULL if it is none.
static const char *without_folders(const char *id) {
  const char *at = strstr(id, "::");
  while (at && at > id && at[-1] != '/')
    at--;
  return at;
}

// The variable's path starts at pytest's root folder, and the printed one at the working folder.
static bool is_instance(const char *printed, const char *test) {
  return without_folders(test) && g_strcmp0(without_folders(printed), without_folders(test)) == 0;
}

static enum outcome outcome_in(const char *verdict) {
  return strstr(verdict, "PASS")                                            ? OUTCOME_PASSED
         : g_str_equal(verdict, "SKIPPED") || g_str_equal(verdict, "XFAIL") ? OUTCOME_SKIPPED
                                                                            : OUTCOME_FAILED;
}

#define VERDICT "(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)"
#define TOTAL "\\d+ (?:x?passed|x?failed|skipped|deselected|warnings?|errors?)"
#define ID "([^\\s\\[][^\\[]*?::[^\\s\\[]+(?:\\[.*?\\])?)"

static bool read_line(struct outcomes *outcomes, G_GNUC_UNUSED void *state, const char *line) {
  outcomes_add_seed(outcomes, line, "Using --randomly-seed=");
  outcomes_add_seed(outcomes, line, "Using --random-order-seed=");
  if (strstr(line, "::")) {
    // The closing summary and the workers put the verdict first, and -v puts it last.
    g_auto(GStrv) first = match("^(?:\\[gw\\d+\\] (?:\\[.*?\\] )?)?" VERDICT " " ID "(?: - .*| *)$", line);
    g_auto(GStrv) last = first ? NULL : match("^" ID "(?: <- \\S+)? " VERDICT "(?: +[(\\[].*| *)$", line);
    if (first || last)
      outcomes_add(outcomes, first ? first[2] : last[1], outcome_in(first ? first[1] : last[2]));
    return first || last;
  }
  g_auto(GStrv) totals =
      strstr(line, " in ")
          ? match("^(?:=+ )?(?:no tests ran|" TOTAL "(?:, \\d+ [a-z ]+)*) in \\d+\\.\\d+s\\b", line)
          : NULL;
  if (totals)
    outcomes_add_totals(outcomes, totals[0]);
  return totals;
}

// An id as an argument would be added to the user's paths, and -k takes any name that holds its word, so a
// plugin narrows the tests. Workers may append "@group" to an id.
#define PLUGIN "hiperr_one_test"
static const char plugin_source[] =
    "import os\n"
    "def pytest_collection_modifyitems(items):\n"
    "    wanted = os.environ.get('PYTEST_HIPERR_TEST', '')\n"
    "    items[:] = [item for item in items if (wanted + '@').startswith(item.nodeid + '@')]\n";

static char **append_to_list(char **environment, const char *name, const char *separator, const char *item) {
  const char *items = g_environ_getenv(environment, name);
  g_autofree char *longer = items && *items ? g_strconcat(items, separator, item, NULL) : g_strdup(item);
  return g_environ_setenv(environment, name, longer, true);
}

static bool select_test(const char *test, G_GNUC_UNUSED char **instances, const char *folder,
                        G_GNUC_UNUSED char **command, char ***environment) {
  g_autofree char *path = g_build_filename(folder, PLUGIN ".py", NULL);
  if (!strstr(test, "::") ||
      !(g_file_test(path, G_FILE_TEST_EXISTS) || g_file_set_contents(path, plugin_source, -1, NULL)))
    return false;
  *environment = g_environ_setenv(*environment, "PYTEST_HIPERR_TEST", test, true);
  *environment = append_to_list(*environment, "PYTHONPATH", ":", folder);
  *environment = append_to_list(*environment, "PYTEST_PLUGINS", ",", PLUGIN);
  return true;
}

const struct framework pytest = {
    .packages = (const char *const[]){"_pytest", "pluggy", NULL},
    .test_of_script = test_of_script,
    .is_instance = is_instance,
    .read_line = read_line,
    .select = select_test,
};
