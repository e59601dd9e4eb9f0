// Gives notice of calls that reach a runtime around the wrappers.
#pragma once

#include <stdbool.h>

#include "shim/loader/module.h"

// The module must stay loaded meanwhile. An import that is bound lazily shows only once it has been called.
void import_audit(struct module *module, void *unused);

// Of a name that is being looked up.
void import_audit_lookup(const char *name);

// Of a lookup that gives the caller the runtime's own function, and of one with RTLD_NEXT, which may.
void import_audit_direct_lookup(const char *name, uintptr_t caller, const char *how);
void import_audit_next(const char *name, uintptr_t caller);

// A namespace that dlmopen makes has no preloads. The first is for a handle that is about to be used, and the
// second finds every namespace, from glibc 2.35 on.
void import_audit_handle(void *handle);
void import_audit_namespaces(void);
