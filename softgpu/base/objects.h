// Memory for the library's own bookkeeping. If the host has none, the process ends.
#pragma once

#include "settings.h"

#include <stdlib.h>
#include <string.h>

static inline void *allocated(void *memory) {
  if (!memory)
    fatal("the host is out of memory");
  return memory;
}

static inline void *duplicate(const void *original, size_t size) {
  return memcpy(allocated(malloc(size)), original, size);
}

#define NEW(type, ...) ((type *)duplicate(&(type){__VA_ARGS__}, sizeof(type)))
