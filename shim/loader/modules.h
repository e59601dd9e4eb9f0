// The modules of the process. None of this may be called under process_lock.
#pragma once

#include "shim/loader/module.h"

typedef void module_visitor(struct module *module, void *context);

// The listener hears of each module that has come or gone, while no other can.
void modules_initialise(void (*listener)(struct module *module));

// Catches up with the loader.
void modules_refresh(void);

// Whether it ever has.
bool modules_are_known(void);

// Visits the modules that are loaded right now; none can be unloaded meanwhile.
void modules_visit(module_visitor *visit, void *context);

// What the first module that defines the symbol defines, whatever its scope; or NULL.
void *modules_find_export(const char *symbol);

// The module that holds an address which the calling thread keeps loaded, or NULL.
struct module *modules_at(uintptr_t address);

// As of the last refresh. The list holds unloaded modules too.
struct module *modules_first(void);
struct module *modules_program(void);

// How many copies of the runtime are loaded, and the nth of them, or NULL.
unsigned modules_runtime_count(void);
struct module *modules_runtime(unsigned nth);

// dlclose, as the program calls it.
int modules_close(void *handle);

// Changes whenever an address may have come to mean other code.
uint64_t modules_unload_count(void);
