// The note in which a code object describes its kernels, in MessagePack.
#pragma once

#include "image.h"

enum { MAX_ARGUMENTS = 16 };

struct argument_list {
  char types[MAX_ARGUMENTS +
             1]; // a letter for each: p for a pointer, 4 or 8 for a number, v for 32 bytes, or ?
  uint32_t offsets[MAX_ARGUMENTS];
};

// The arguments that the kernel with this descriptor's name declares. False if the note does not have it, or
// if it has too many.
bool metadata_arguments(const struct image *image, const char *symbol, struct argument_list *list);
