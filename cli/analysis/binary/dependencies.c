#include "cli/analysis/binary/dependencies.h"

#include <stdlib.h>
#include <string.h>

#include "cli/message.h"

// The system's loader, and not the one that the program names, which could be any code.
#define LOADER "/lib64/ld-linux-x86-64.so.2"

static void read_listing(struct dependencies *dependencies, const char *listing) {
  g_autoptr(GRegex) entry = g_regex_new("^\\t(?:(.+) => not found|(?:.+? => )?(.+) \\(0x[0-9a-f]+\\))$",
                                        G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) found = NULL;
  for (g_regex_match(entry, listing, 0, &found); g_match_info_matches(found);
       g_match_info_next(found, NULL)) {
    g_auto(GStrv) groups = g_match_info_fetch_all(found);
    struct binary *file = *groups[1] ? NULL : binary_open(groups[2]);
    if (file)
      g_ptr_array_add(dependencies->files, file);
    else if (*groups[1])
      g_ptr_array_add(dependencies->missing, g_strdup(groups[1]));
  }
}

struct dependencies list_dependencies(const char *program, const char *also, const char *library_path) {
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_TRACE_LOADED_OBJECTS", "1", true);
  const char *preloaded = g_getenv("LD_PRELOAD");
  g_autofree char *preloads = g_strjoin(" ", also, preloaded, NULL);
  environment = g_environ_setenv(environment, "LD_PRELOAD", preloads, true);
  if (library_path)
    environment = g_environ_setenv(environment, "LD_LIBRARY_PATH", library_path, true);

  g_autofree char *real = realpath(program, NULL); // $ORIGIN is where a link leads
  g_autofree char *listing = NULL;
  g_autofree char *errors = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_spawn_sync(NULL, (char *[]){LOADER, real, NULL}, environment, G_SPAWN_DEFAULT, NULL, NULL, &listing,
                    &errors, NULL, &error))
    fail("cannot ask the loader about %s: %s", program, error->message);

  struct dependencies dependencies = {g_ptr_array_new_with_free_func((GDestroyNotify)binary_close),
                                      g_ptr_array_new_with_free_func(g_free), NULL};
  read_listing(&dependencies, listing);
  const char *complaint = *listing ? strstr(errors, "version `") : errors;
  if (complaint)
    dependencies.complaint = g_strndup(complaint, strcspn(complaint, "\n"));
  return dependencies;
}

void dependencies_clear(struct dependencies *dependencies) {
  g_ptr_array_unref(dependencies->files);
  g_ptr_array_unref(dependencies->missing);
  g_free(dependencies->complaint);
}
