#include "cli/analysis/frameworks/patterns.h"

#include <glib.h>

char **match(const char *pattern, const char *text) {
  static GHashTable *compiled;
  if (!compiled)
    compiled = g_hash_table_new(NULL, NULL);
  if (!g_hash_table_contains(compiled, pattern))
    g_hash_table_insert(compiled, (void *)pattern, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
  g_autoptr(GMatchInfo) found = NULL;
  return g_regex_match(g_hash_table_lookup(compiled, pattern), text, 0, &found)
             ? g_match_info_fetch_all(found)
             : NULL;
}
