// hiperr's own questions to the dynamic loader. Each takes the loader's lock and drops the program's pending
// dlerror(), so an ordinary call asks none of them.
#pragma once

// A handle that keeps an object loaded, or NULL if it is not loaded. The empty name is the program.
void *loader_hold(const char *load_name);
void loader_release(void *handle);

// The next dlvsym, or dlsym if there is no version, called from this library. A failure leaves its message.
void *loader_look_up(void *handle, const char *symbol, const char *version);

// The next definition in the global scope.
void *loader_find_next(const char *symbol);

// The definition in a loaded object or in one that it needs.
void *loader_find_from(const char *load_name, const char *symbol);
