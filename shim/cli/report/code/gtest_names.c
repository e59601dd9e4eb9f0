#include "cli/report/code/gtest_names.h"

#include "cli/report/support.h"

#include <string.h>

// The binary's string literals that could be identifiers.
static GHashTable *read_literals(const struct binary *binary) {
  GHashTable *literals = g_hash_table_new(g_str_hash, g_str_equal);
  const Elf_Data *section = binary_section(binary, ".rodata");
  char *bytes = section ? section->d_buf : NULL;
  for (size_t start = 0, at = 0; bytes && at < section->d_size; at++) {
    if (g_ascii_isalnum(bytes[at]) || bytes[at] == '_')
      continue;
    if (!bytes[at] && at > start)
      g_hash_table_add(literals, bytes + start);
    start = at + 1;
  }
  return literals;
}

// "A_B_C" may be A.B_C or A_B.C. The test registers itself with both halves as literals, which tells.
static char *find_separator(char *joined, const struct binary *binary, GHashTable **literals) {
  char *best = strchr(joined, '_');
  if (best == strrchr(joined, '_'))
    return best;
  if (!*literals)
    *literals = read_literals(binary);
  int best_score = 0;
  for (char *at = best; at; at = strchr(at + 1, '_')) {
    *at = '\0';
    int score = g_hash_table_contains(*literals, joined) + g_hash_table_contains(*literals, at + 1);
    *at = '_';
    if (score > best_score) {
      best = at;
      best_score = score;
    }
  }
  return best;
}

static bool cut_suffix(char *text, const char *suffix) {
  bool found = g_str_has_suffix(text, suffix);
  if (found)
    text[strlen(text) - strlen(suffix)] = '\0';
  return found;
}

const char *gtest_name(const char *function, const struct binary *binary, GHashTable **literals) {
  const char *body = strstr(function, "::TestBody");
  if (!body || body == function)
    return NULL;
  g_autofree char *qualified = g_strndup(function, body - function);
  g_auto(GStrv) scopes = g_strsplit(qualified, "::", -1);
  guint count = g_strv_length(scopes);
  char *class = scopes[count - 1];
  cut_suffix(class, "<...>");

  // TYPED_TEST_P declares gtest_suite_Suite_::Name, and every other macro Suite_Name_Test.
  static const char typed[] = "gtest_suite_";
  if (count > 1 && g_str_has_prefix(scopes[count - 2], typed) &&
      cut_suffix(scopes[count - 2] + strlen(typed), "_"))
    return intern_take(g_strdup_printf("%s.%s", scopes[count - 2] + strlen(typed), class));
  char *separator = cut_suffix(class, "_Test") ? find_separator(class, binary, literals) : NULL;
  if (!separator)
    return NULL;
  *separator = '.';
  return g_intern_string(class);
}

bool gtest_is_instance(const char *printed, const char *test) {
  g_auto(GStrv) actual = g_strsplit(printed, ".", 2);
  g_auto(GStrv) wanted = g_strsplit(test, ".", 2);
  if (g_strv_length(actual) != 2 || g_strv_length(wanted) != 2)
    return false;
  actual[1][strcspn(actual[1], "/")] = '\0';
  g_auto(GStrv) suite_parts = g_strsplit(actual[0], "/", -1);
  return g_str_equal(actual[1], wanted[1]) && g_strv_contains((const char *const *)suite_parts, wanted[0]);
}
