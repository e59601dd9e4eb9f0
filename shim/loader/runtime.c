#include "shim/loader/runtime.h"

#include "shim/base/environment.h"
#include "shim/base/lock.h"
#include "shim/base/memory.h"
#include "shim/loader/loader.h"

const struct runtime *_Atomic observed_runtime;

static bool exports(const char *symbol, void *module) {
  return elf_definition(((const struct module *)module)->object, symbol) != NULL;
}

struct interposers {
  uint32_t hashes[FUNCTION_COUNT];
  bool is_defined[FUNCTION_COUNT];
};

static void note_interposer(struct module *module, void *argument) {
  struct interposers *interposers = argument;
  if (!module->is_runtime && !is_in_this_library(module->start))
    elf_mark_definitions(module->object, API_NAMES.functions, interposers->hashes, interposers->is_defined,
                         FUNCTION_COUNT);
}

// Only where another module defines a function too is the loader asked which comes next. All is settled at
// once: later, another thread could hold the loader's lock and be waiting for us.
static void find_targets(struct runtime *runtime, struct interposers *interposers) {
  for (int function = 0; function < FUNCTION_COUNT; function++)
    interposers->hashes[function] = elf_hash(function_name(function));
  modules_visit(note_interposer, interposers);
  for (int function = 0; function < FUNCTION_COUNT; function++) {
    void *next = interposers->is_defined[function] ? loader_find_next(function_name(function)) : NULL;
    const struct module *definer = next ? modules_at((uintptr_t)next) : NULL;
    runtime->own[function] = elf_address(runtime->module->object, function_name(function));
    runtime->targets[function] = next && !(definer && definer->is_runtime) ? next : runtime->own[function];
  }
}

static struct runtime *examine(struct module *module) {
  struct runtime *runtime = memory_keep(sizeof *runtime);
  struct interposers *interposers = memory_keep(sizeof *interposers);
  if (!runtime || !interposers)
    return NULL;
  char preview[32];
  environment_copy(VARIABLE_PREVIEW, preview, sizeof preview);
  runtime->module = module;
  runtime->traits = runtime_traits_given(preview, exports, module);
  find_targets(runtime, interposers);
  return runtime;
}

const struct runtime *runtime_in_module(struct module *module) {
  if (!module || !module->is_runtime)
    return NULL;
  if (!module->runtime) {
    struct runtime *examined = examine(module);
    process_lock();
    if (!observed_runtime)
      observed_runtime = examined;
    if (!module->runtime) // or another thread was faster
      module->runtime = examined;
    process_unlock();
  }
  return module->runtime;
}

void *runtime_handle(const struct runtime *runtime) {
  if (!runtime->handle)
    ((struct runtime *)runtime)->handle = loader_hold(runtime->module->load_name);
  return runtime->handle;
}

void runtime_keep_loaded(void) {
  const struct module *module = NULL;
  for (unsigned nth = 0; (module = modules_runtime(nth)); nth++)
    if (module->runtime)
      runtime_handle(module->runtime);
}

void *runtime_export(const char *symbol) {
  return elf_address(observed_runtime->module->object, symbol);
}
