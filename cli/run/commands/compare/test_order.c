#include "cli/run/commands/compare/test_order.h"

#include "cli/analysis/frameworks/selection.h"
#include "cli/run/environment/loader.h"
#include "cli/text.h"

// The framework may lie in one of the program's libraries.
static bool may_shuffle(const char *program, const char *command_line, char **variables) {
  g_autoptr(scoped_binary) file = binary_open(program);
  if (!file || keeps_declared_order(file, command_line))
    return !file;
  struct loader_listing listing = loader_list(program, variables, false);
  bool is_declared = false;
  for (unsigned i = 0; !is_declared && i < listing.files->len; i++)
    is_declared = keeps_declared_order(listing.files->pdata[i], command_line);
  loader_listing_clear(&listing);
  return !is_declared;
}

// Appends the command's words if the seeds differ.
static void compare_seeds(const struct outcomes *one, const struct outcomes *other, char **command,
                          GString *words) {
  for (char **word = outcomes_differ_in_order(one, other) ? command : NULL; word && *word; word++)
    g_string_append_printf(words, "%s ", *word);
}

bool differ_in_test_order(const struct pair *pair, struct report *report) {
  const struct trial *first = pair->trials[0];
  const struct outcomes *one = first->tests, *other = pair->trials[1]->tests;
  g_autoptr(GString) commands = g_string_new(NULL);
  compare_seeds(one, other, first->command, commands);
  for (unsigned i = 0; i < one->tests->len; i++) {
    const struct test *test = one->tests->pdata[i];
    compare_seeds(test->inner, outcomes_find(other, test->name)->inner, test->command, commands);
  }

  const GPtrArray *findings = report_findings(report);
  g_autoptr(GHashTable) checked = text_set_new();
  for (unsigned i = 0; commands->len && i < findings->len; i++) {
    g_autoptr(GPtrArray) programs = text_set_sorted(((const struct finding *)findings->pdata[i])->programs);
    for (unsigned j = 0; j < programs->len; j++)
      if (g_hash_table_add(checked, programs->pdata[j]) &&
          may_shuffle(programs->pdata[j], commands->str, first->environment))
        return true;
  }
  return false;
}
