// The exported functions. wrappers.S makes the calls that it can, and wrappers.c takes the others into C.
#pragma once

#include "shim/base/call.h"

// The entry of a function that the program is linked with.
void *wrappers_export(int function);

// An entry that is sure to reach the observed runtime, whoever calls it.
void *wrappers_entry(int function);

// That entry for the address of a wrapped function; any other address unchanged.
void *wrappers_entry_for(void *address);

// Gives new modules of HIPERR_LEGACY_FOR their entries. It waits for any thread that is in dlopen.
void wrappers_rebind_legacy_modules(void);
