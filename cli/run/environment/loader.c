#include "cli/run/environment/loader.h"

#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/text.h"

// The system's loader, and not the one that the program names, which could be any code.
#define LOADER "/lib64/ld-linux-x86-64.so.2"

static void read_libraries(struct loader_listing *listing, const char *output) {
  g_autoptr(GRegex) entry = g_regex_new("^\\t(?:(.+) => not found|(?:.+? => )?(.+) \\(0x[0-9a-f]+\\))$",
                                        G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) found = NULL;
  for (g_regex_match(entry, output, 0, &found); g_match_info_matches(found); g_match_info_next(found, NULL)) {
    g_auto(GStrv) groups = g_match_info_fetch_all(found);
    struct binary *file = *groups[1] ? NULL : binary_open(groups[2]);
    if (file)
      g_ptr_array_add(listing->files, file);
    else if (*groups[1] && !g_ptr_array_find(listing->missing, intern(groups[1]), NULL))
      g_ptr_array_add(listing->missing, (void *)intern(groups[1]));
  }
}

struct loader_listing loader_list(const char *program, char **variables, bool binds_symbols) {
  g_auto(GStrv) tracing = g_environ_setenv(g_strdupv(variables), "LD_TRACE_LOADED_OBJECTS", "1", true);
  tracing = g_environ_setenv(tracing, "LD_WARN", binds_symbols ? "1" : "", true);
  g_autofree char *real = realpath(program, NULL); // $ORIGIN is where a link leads
  g_autofree char *output = NULL;
  g_autofree char *errors = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_spawn_sync(NULL, (char *[]){LOADER, real, NULL}, tracing, G_SPAWN_DEFAULT, NULL, NULL, &output,
                    &errors, NULL, &error))
    fail("cannot ask the loader about %s: %s", program, error->message);

  struct loader_listing listing = {g_ptr_array_new_with_free_func((GDestroyNotify)binary_close),
                                   g_ptr_array_new(), NULL};
  read_libraries(&listing, output);
  // A missing library's symbols are all undefined.
  const char *version = strstr(errors, "version `");
  const char *symbol = listing.missing->len ? NULL : strstr(errors, "undefined symbol: ");
  const char *complaint = !*output ? errors : version ? version : symbol;
  if (complaint)
    listing.complaint = intern_take(g_strdelimit(g_strndup(complaint, strcspn(complaint, "\n")), "\t", ' '));
  return listing;
}

void loader_listing_clear(struct loader_listing *listing) {
  g_ptr_array_unref(listing->files);
  g_ptr_array_unref(listing->missing);
}

const char *loader_find(const char *name) {
  g_auto(GStrv) variables = g_environ_setenv(g_get_environ(), "LD_PRELOAD", name, true);
  struct loader_listing listing = loader_list("/bin/sh", variables, false);
  char *real = NULL;
  for (unsigned i = 0; !real && i < listing.files->len; i++) {
    const struct binary *file = listing.files->pdata[i];
    real = g_str_equal(file_name(file->path), file_name(name)) ? realpath(file->path, NULL) : NULL;
  }
  loader_listing_clear(&listing);
  return real ? intern_take(real) : NULL;
}

const char *loader_obstacle(const struct binary *file, char **variables) {
  const Elf_Data *own_loader = binary_section(file, ".interp");
  if (own_loader && strncmp(own_loader->d_buf, LOADER, own_loader->d_size) != 0)
    return NULL; // the system's cannot answer for it
  struct loader_listing listing = loader_list(file->path, variables, true);
  const char *obstacle = listing.missing->len
                             ? intern_printf("it does not find %s", (const char *)listing.missing->pdata[0])
                             : listing.complaint;
  loader_listing_clear(&listing);
  return obstacle;
}
