#include "shim/entry/startup.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "shim/base/fast_path.h"
#include "shim/base/lock.h"
#include "shim/base/process.h"
#include "shim/bridge/bridge.h"
#include "shim/changes/changes.h"
#include "shim/entry/import_audit.h"
#include "shim/errors/kept_legacy.h"
#include "shim/errors/thread_errors.h"
#include "shim/kernels/kernels.h"
#include "shim/loader/runtime.h"
#include "shim/output/log.h"
#include "shim/provoke/injector.h"
#include "shim/python/stack.h"
#include "shim/records/entries.h"
#include "shim/records/own_file.h"

_Atomic bool startup_is_done;

bool startup_watches_modules(void) {
  return settings.record_dir[0] || settings.legacy_for[0] || observed_runtime;
}

static void note_module(struct module *module) {
  if (!module->is_loaded || module->is_runtime)
    fast_path_forget_callers();
  if (!module->is_loaded) {
    module->is_rebound = false;
    python_module_unloaded(module->object);
    return;
  }
  if (settings.record_dir[0] || settings.lists_allocations)
    python_module_loaded(module->object);
  if (startup_watches_modules())
    import_audit(module, NULL);
}

static void finish(int status, void *unused) {
  (void)unused;
  if (modules_are_known() && startup_watches_modules())
    modules_visit(import_audit, NULL);
  if (settings.record_dir[0])
    import_audit_namespaces();
  own_file_note_exit(status);
}

static void start(void) {
  int saved_errno = errno;
  process_initialise();
  modules_initialise(note_module);
  if (settings.record_dir[0]) // the child's file must list the modules of its callers too
    pthread_atfork(NULL, NULL, fast_path_forget_callers);
  if (settings.legacy_for[0])
    kept_legacy_initialise();
  on_exit(finish, NULL);
  startup_is_done = true;
  errno = saved_errno;
}

__attribute__((constructor)) void startup_begin(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
}

static bool always_takes_slow_path(int function) {
  unsigned role = function_role(function);
  if (settings.log == LOG_CALLS || injector_concerns(function) || bridge_concerns(function))
    return true;
  return role >= FIRST_LIMIT_ROLE ? settings.memory_limit != MEMORY_LIMIT_NONE
                                  : role >= FIRST_DISPATCHED_ROLE;
}

static void open_fast_path(void) {
  bool runtime_has_rule = thread_errors_begin();
  injector_begin();
  changes_begin();
  for (int function = 0; function < FUNCTION_COUNT; function++)
    fast_path_disable(function, SLOW_PATH_ALWAYS, always_takes_slow_path(function));
  fast_path_open(observed_runtime->targets, runtime_has_rule);
}

void startup_admit_thread(void) {
  static _Atomic bool is_observing;
  bool is_first = false;
  if (!is_observing) {
    kernels_begin();
    process_lock();
    is_first = !is_observing;
    if (is_first)
      open_fast_path();
    is_observing = true;
    process_unlock();
  }
  entries_begin_thread();
  if (!is_first)
    return;
  process_warn_of_unknown_variables();
  log_begin();
  injector_warn_of_missing_functions();
  modules_visit(import_audit, NULL);
}
