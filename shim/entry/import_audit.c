#include "shim/entry/import_audit.h"

#include <dlfcn.h>
#include <string.h>

#include "shim/errors/thread_errors.h"
#include "shim/loader/loader.h"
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

// Such a module looks the real functions up to pass on the calls that hiperr has passed to it.
static bool wraps_the_runtime(const struct module *module) {
  for (int function = 0; function < FUNCTION_COUNT; function++)
    if (elf_definition(module->object, function_name(function)))
      return true;
  return false;
}

void import_audit_direct_lookup(const char *name, uintptr_t caller, const char *how) {
  struct module *module = modules_at(caller);
  if (!module || wraps_the_runtime(module))
    return;
  notice(CAUSE_DIRECT_LOOKUP, "%s looks %s up %s, so hiperr does not see those calls", module_path(module),
         name, how);
  thread_errors_expect_unseen_calls();
}

void import_audit_next(const char *name, uintptr_t caller) {
  modules_refresh();
  // What comes next after the program is this library.
  if (modules_runtime_count() > 0 && modules_at(caller) != modules_program())
    import_audit_direct_lookup(name, caller, "with RTLD_NEXT");
}

static void give_notice_of_namespace(void) {
  notice(CAUSE_NAMESPACE, "a runtime was loaded with dlmopen, so hiperr does not see its calls");
}

void import_audit_handle(void *handle) {
  Lmid_t namespace = LM_ID_BASE;
  if (handle != RTLD_DEFAULT && dlinfo(handle, RTLD_DI_LMID, &namespace) == 0 && namespace != LM_ID_BASE &&
      loader_look_up(handle, RUNTIME_SIGNATURE, NULL))
    give_notice_of_namespace();
}

void import_audit_namespaces(void) {
  const struct namespace { // struct r_debug_extended
    struct r_debug debug;
    const struct namespace *next;
  }
  *volatile first = (const void *)&_r_debug;
  for (const struct namespace *other = _r_debug.r_version >= 2 ? first->next : NULL; other;
       other = other->next)
    for (const struct link_map *map = other->debug.r_map; map; map = map->l_next)
      if (elf_definition((struct elf_object){map->l_addr, map->l_ld}, RUNTIME_SIGNATURE))
        give_notice_of_namespace();
}
