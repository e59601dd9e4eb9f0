#include "shim/entry/callers.h"

#include "shim/base/fast_path.h"
#include "shim/base/process.h"
#include "shim/entry/startup.h"
#include "shim/loader/loader.h"
#include "shim/output/notes.h"
#include "shim/records/stacks.h"

static const struct runtime *use_runtime(struct module *module) {
  bool is_new = module && !module->runtime;
  const struct runtime *runtime = runtime_in_module(module);
  if (is_new && runtime && runtime != observed_runtime)
    notice(
        CAUSE_SECOND_RUNTIME,
        "this process uses two copies of the runtime; calls to %s are passed on unobserved, and only those to %s are followed",
        module_path(module), module_path(observed_runtime->module));
  return runtime;
}

const struct runtime *callers_runtime_holding(uintptr_t address) {
  return address ? use_runtime(modules_at(address)) : NULL;
}

static const struct runtime *runtime_defining(const char *symbol, const struct module *caller) {
  void *global = loader_find_next(symbol);
  void *local = caller ? loader_find_from(caller->load_name, symbol) : NULL;
  return callers_runtime_holding((uintptr_t)(global && (RELEASES_SHARE_SYMBOLS || !local) ? global : local));
}

const struct runtime *callers_runtime_in_scope(uintptr_t caller) {
  struct module *module = modules_at(caller);
  const struct runtime *runtime = module ? module->runtime : NULL;
  if (runtime)
    return runtime;
  runtime = runtime_defining(RUNTIME_SIGNATURE, module);
  if (!runtime)
    runtime = runtime_defining(API_PREFIX "GetLastError", module);
  if (module && !module->is_runtime)
    module->runtime = runtime;
  return runtime;
}

// With no runtime loaded, a stub that loads one on demand may still define the function.
static void *find_stub(int function, uintptr_t caller) {
  const struct module *module = modules_at(caller);
  void *stub = loader_find_next(function_name(function));
  if (!stub && module)
    stub = loader_find_from(module->load_name, function_name(function));
  return is_in_this_library((uintptr_t)stub) ? NULL : stub;
}

static const struct runtime *find_runtime(struct call *call) {
  uintptr_t caller = call_return_address(call);
  unsigned copies = modules_runtime_count();
  // A single copy needs no scope, which is as well: after a tail call the caller is not the one that
  // imported.
  const struct runtime *runtime =
      copies > 1 ? callers_runtime_in_scope(caller) : use_runtime(modules_runtime(0));
  call->target = copies == 0 ? find_stub(call->function, caller) : NULL;
  if (!runtime && !call->target)
    notice(copies == 0 ? CAUSE_NO_RUNTIME : CAUSE_SECOND_RUNTIME, "%s was refused: %s",
           function_name(call->function),
           copies == 0
               ? "no runtime is loaded"
               : "several copies of the runtime are loaded, and the calling module is linked with none");
  return runtime;
}

static bool is_nested(const struct runtime *runtime, uintptr_t caller) {
  // A tail call made by the runtime returns to our wrapper.
  return module_holds(runtime->module, caller) || is_in_this_library(caller);
}

// If a call crashes, the records hold only its return address, which the module's entry then places.
static void admit_caller(uintptr_t caller, unsigned generation_before) {
  struct module *module = settings.record_dir[0] ? modules_at(caller) : NULL;
  if (module)
    stack_record_module(module);
  fast_path_admit_caller(caller, generation_before);
}

bool callers_route(struct call *call, bool is_routed) {
  uintptr_t caller = call_return_address(call);
  const struct runtime *runtime = observed_runtime;
  unsigned generation_before = 0;
  if (!is_routed && !(runtime && is_nested(runtime, caller))) {
    startup_begin();
    modules_refresh();
    generation_before = fast_path_generation();
    runtime = find_runtime(call);
    if (!runtime)
      return false;
  }
  call->target = runtime->targets[call->function];
  if (runtime != observed_runtime || is_nested(runtime, caller))
    return false;
  if (!is_routed)
    admit_caller(caller, generation_before);
  return true;
}
