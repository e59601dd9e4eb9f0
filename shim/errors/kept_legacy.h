// HIPERR_LEGACY_FOR: telling which reads come from the named modules.
#pragma once

#include "shim/base/call.h"
#include "shim/loader/module.h"

void kept_legacy_initialise(void);

bool kept_legacy_names(struct module *module);
bool kept_legacy_made(const struct call *read);
