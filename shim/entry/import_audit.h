// Gives notice of calls that reach a runtime around the wrappers.
#pragma once

#include <stdbool.h>

#include "shim/loader/module.h"

// The module must stay loaded meanwhile. An import that is bound lazily shows only once it has been called.
void import_audit(struct module *module, void *unused);

// Of a name that is being looked up.
void import_audit_lookup(const char *name);
