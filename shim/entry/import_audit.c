#include "shim/entry/import_audit.h"

#include <string.h>

#include "shim/errors/thread_errors.h"
#include "shim/loader/runtime.h"
#include "shim/output/notes.h"

static void audit_name(const char *name, const struct module *runtime) {
  if (!function_is_unknown(&API_NAMES, name) || !elf_definition(runtime->object, name))
    return;
  notice(CAUSE_UNKNOWN_FUNCTION, "%s is newer than this hiperr, which does not see its calls", name);
  thread_errors_expect_unseen_calls();
}

struct audit {
  struct module *importer;
  const struct module *runtime;
};

static void audit_import(const char *name, void **binding, void *argument) {
  const struct audit *audit = argument;
  if (strncmp(name + strspn(name, "_"), API_PREFIX, strlen(API_PREFIX)) != 0)
    return;
  bool is_bound_to_runtime =
      module_holds(audit->runtime, (uintptr_t)__atomic_load_n(binding, __ATOMIC_RELAXED));
  if (function_index(&API_NAMES, name) < 0) {
    if (observed_runtime)
      audit_name(name, audit->runtime);
  } else if (is_bound_to_runtime) {
    notice(CAUSE_DEEPBIND,
           "%s calls the runtime directly, as after RTLD_DEEPBIND, so hiperr does not see its calls",
           module_path(audit->importer));
    thread_errors_expect_unseen_calls();
  }
}

void import_audit(struct module *module, void *unused) {
  (void)unused;
  struct audit audit = {.importer = module};
  for (unsigned nth = 0; !module->is_runtime && (audit.runtime = modules_runtime(nth)); nth++) {
    // The others can be as large as LLVM, and reading their imports would slow every start.
    const char *name = basename(audit.runtime->load_name);
    if (elf_needs(module->object, name, strcspn(name, ".")))
      elf_visit_imports(module->object, audit_import, &audit);
  }
}

static void audit_lookup_in(struct module *module, void *name) {
  if (module->is_runtime)
    audit_name(name, module);
}

void import_audit_lookup(const char *name) {
  modules_visit(audit_lookup_in, (void *)name);
}
