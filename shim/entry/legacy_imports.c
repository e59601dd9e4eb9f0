#include "shim/entry/legacy_imports.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "shim/base/process.h"
#include "shim/errors/kept_legacy.h"
#include "shim/loader/loader.h"
#include "shim/loader/modules.h"
#include "shim/loader/object_list.h"

struct rebinding {
  const struct module *module;
  legacy_entry *const *entries;
};

static void rebind_import(const char *name, void **binding, void *argument) {
  const struct rebinding *rebinding = argument;
  const struct module *module = rebinding->module;
  int function = function_index(&API_NAMES, name);
  if (function < 0 || !role_reads(function_role(function)))
    return;
  const uintptr_t page_size = (uintptr_t)1 << PAGE_SHIFT;
  uintptr_t page = (uintptr_t)binding & -page_size;
  bool is_protected = page >= (module->relro_start & -page_size) && page < (module->relro_end & -page_size);
  if (is_protected && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) != 0)
    return;
  __atomic_store_n(binding, (void *)rebinding->entries[function_role(function)], __ATOMIC_RELAXED);
  if (is_protected)
    mprotect((void *)page, page_size, PROT_READ);
}

static bool is_due(struct module *module) {
  return module && !module->is_rebound && module->is_loaded && kept_legacy_names(module);
}

// The module must be relocated, and stay loaded.
static void rebind(struct module *module, legacy_entry *const *entries) {
  if (module->is_loaded && !atomic_exchange(&module->is_rebound, true))
    elf_visit_imports(module->object, rebind_import, &(struct rebinding){module, entries});
}

static void hold_and_rebind(struct module *module, legacy_entry *const *entries) {
  // This also waits until a thread that is loading the module has relocated it.
  bool may_hold = !object_list_may_be_locked();
  void *handle = may_hold ? loader_hold(module->load_name) : NULL;
  if (may_hold && !handle)
    return;
  modules_refresh();
  rebind(module, entries);
  if (handle)
    loader_release(handle);
}

void legacy_imports_rebind_all(legacy_entry *const *entries) {
  if (!settings.legacy_for[0])
    return;
  modules_refresh();
  for (struct module *module = modules_first(); module; module = module->next)
    if (is_due(module))
      hold_and_rebind(module, entries);
}

void legacy_imports_rebind_running(uintptr_t address, legacy_entry *const *entries) {
  struct module *module = settings.legacy_for[0] ? modules_at(address) : NULL;
  if (is_due(module))
    rebind(module, entries);
}
