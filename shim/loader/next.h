// The functions that the library replaces, as the next object in the loader's order defines them.
#pragma once

// Calls no function of the C library, so it works while a sanitizer or malloc is still starting. *known
// starts as NULL.
void *next_definition(void *_Atomic *known, const char *name);

void *next_dlsym(void);
void *next_dlvsym(void);
int next_dlclose(void *handle);
