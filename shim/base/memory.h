// The library's own memory. malloc may be the program's, and its locks may be held by whoever has called us.
#pragma once

#include <stddef.h>

// Zeroed pages, or NULL.
void *memory_map(size_t size);
void memory_unmap(void *memory, size_t size);

// Zeroed, and never freed; NULL if there is none.
void *memory_keep(size_t size);
char *memory_keep_text(const char *text, size_t length);
