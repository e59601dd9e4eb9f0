// What the library does about dlsym and dlvsym, once dlsym_gate.c has found that it must.
#pragma once

#include <stdint.h>

// In place of the two, for a wrapped function's name.
void *lookups_dlsym(void *handle, const char *name);
void *lookups_dlvsym(void *handle, const char *name, const char *version);

// Before them, for a name that only looks like one.
void lookups_note_other_name(const char *name);

// Before them, for a wrapped function's name and RTLD_NEXT, which only the loader can answer.
void lookups_note_next(const char *name, uintptr_t caller);

// Before them, for the way into NVIDIA's driver, which a static runtime looks up.
void lookups_note_driver_user(uintptr_t caller);

// Before any lookup. A plugin is loaded, and then something in it is looked up: that is the nearest that the
// library comes to hooking dlopen, which goes by its return address and so can be given no epilogue.
void lookups_note_handle(void *handle);
