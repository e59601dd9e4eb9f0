#include "shim/entry/lookups.h"

#include <dlfcn.h>
#include <errno.h>

#include "shim/base/process.h"
#include "shim/base/thread.h"
#include "shim/children/watch.h"
#include "shim/entry/callers.h"
#include "shim/entry/import_audit.h"
#include "shim/entry/startup.h"
#include "shim/entry/wrappers.h"
#include "shim/errors/thread_errors.h"
#include "shim/loader/loader.h"

// Our export must not make a function seem to exist: without us, the caller would have found what it can
// reach.
static void *instead_of_our_export(int function, uintptr_t caller) {
  const struct runtime *runtime = callers_runtime_in_scope(caller);
  if (!runtime || !(runtime->targets[function] || thread_errors_stand_in_for(function)))
    return NULL;
  return runtime == observed_runtime ? wrappers_entry(function) : wrappers_export(function);
}

static void *look_up(void *handle, const char *name, const char *version, uintptr_t caller) {
  int saved_errno = errno;
  startup_begin();
  modules_refresh();
  int function = function_index(&API_NAMES, name);
  void *found = loader_look_up(handle, name, version);

  if (found == wrappers_export(function)) {
    found = instead_of_our_export(function, caller);
    if (!found)
      found =
          loader_look_up(RTLD_NEXT, name, version); // if this fails too, it leaves the message for dlerror
  } else {
    if (!found && handle == RTLD_DEFAULT) {
      // That also covers what the caller itself was loaded with, which a lookup from here does not.
      const struct runtime *local = callers_runtime_in_scope(caller);
      found = loader_look_up(local ? runtime_handle(local) : handle, name, version);
    }
    const struct runtime *holder = callers_runtime_holding((uintptr_t)found);
    if (holder && holder == observed_runtime && holder->targets[function] != found)
      import_audit_direct_lookup(name, caller, "while another preload wraps it");
    if (holder)
      found = wrappers_entry_for(found);
  }
  errno = saved_errno;
  return found;
}

void *lookups_dlsym(void *handle, const char *name) {
  return look_up(handle, name, NULL, (uintptr_t)__builtin_return_address(0));
}

void *lookups_dlvsym(void *handle, const char *name, const char *version) {
  return look_up(handle, name, version, (uintptr_t)__builtin_return_address(0));
}

void lookups_note_other_name(const char *name) {
  if (!function_is_unknown(&API_NAMES, name))
    return;
  int saved_errno = errno;
  startup_begin();
  import_audit_lookup(name);
  errno = saved_errno;
}

void lookups_note_next(const char *name, uintptr_t caller) {
  int saved_errno = errno;
  startup_begin();
  if (settings.record_dir[0] && !is_in_this_library(caller))
    import_audit_next(name, caller);
  errno = saved_errno;
}

// Beside a shared runtime, the caller is mostly one of NVIDIA's libraries, which keep their errors to
// themselves.
void lookups_note_driver_user(uintptr_t caller) {
  int saved_errno = errno;
  struct module *module = settings.record_dir[0] ? modules_at(caller) : NULL;
  if (module && module != modules_program() && modules_runtime_count() == 0)
    watch_module(module_path(module));
  errno = saved_errno;
}

void lookups_note_handle(void *handle) {
  static THREAD_LOCAL void *last_handle;
  static THREAD_LOCAL uint64_t last_unload_count;
  bool is_known = handle == RTLD_DEFAULT
                      ? !settings.legacy_for[0]
                      : handle == last_handle && modules_unload_count() == last_unload_count;
  if (is_known || !startup_watches_modules())
    return;
  int saved_errno = errno;
  modules_refresh();
  import_audit_handle(handle);
  last_handle = handle;
  last_unload_count = modules_unload_count();
  wrappers_rebind_legacy_modules();
  errno = saved_errno;
}
