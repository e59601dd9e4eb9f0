// The return address tells where most reads come from. But `return hipGetLastError();` compiles to a jump and
// leaves none, so the readers that the modules of HIPERR_LEGACY_FOR import get entries of their own.
#pragma once

#include <stdint.h>

typedef int legacy_entry(void); // the tables of these are indexed by a reader's role

// Rebinds the modules that have been loaded since the last time. This waits for any thread that is in dlopen,
// so it suits only a moment at which the program would too.
void legacy_imports_rebind_all(legacy_entry *const *entries);

// Rebinds the module whose code is running at this address, and waits for no dlopen.
void legacy_imports_rebind_running(uintptr_t address, legacy_entry *const *entries);
