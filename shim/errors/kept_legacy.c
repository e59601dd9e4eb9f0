#include "shim/errors/kept_legacy.h"

#include <fnmatch.h>
#include <string.h>

#include "shim/base/environment.h"
#include "shim/base/process.h"
#include "shim/base/thread.h"
#include "shim/loader/modules.h"

static bool matches(const char *glob, const char *path) {
  locale_t programs = uselocale(plain_locale());
  bool is_match = fnmatch(glob, strchr(glob, '/') ? path : basename(path), FNM_CASEFOLD) == 0;
  uselocale(programs);
  return is_match;
}

void kept_legacy_initialise(void) {
  matches("[a]", "a"); // fnmatch reads a variable when it first meets a bracket
}

// Both of its names count: libold.so.1 as it was loaded, and the libold.so.1.2.3 that this links to.
bool kept_legacy_names(struct module *module) {
  if (module->kept_legacy)
    return module->kept_legacy > 0;
  const char *path = module_path(module);
  char *globs = thread_memory_take(TEXT_MEMORY, TEXT_MEMORY_SIZE);
  if (!globs)
    return false;
  memcpy(globs, settings.legacy_for, strlen(settings.legacy_for) + 1);
  bool is_named = false;
  for (char *rest = globs, *glob = NULL; !is_named && (glob = text_next_item(&rest));)
    is_named = matches(glob, module->load_name) || matches(glob, path);
  thread_memory_put(TEXT_MEMORY, globs);
  module->kept_legacy = is_named ? 1 : -1;
  return is_named;
}

bool kept_legacy_made(const struct call *read) {
  if (read->is_kept_legacy || !settings.legacy_for[0])
    return read->is_kept_legacy;
  struct module *module = modules_at(call_return_address(read));
  return module && kept_legacy_names(module);
}
