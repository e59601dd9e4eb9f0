// Reads the soname of a library that is not loaded, with no help from the C library.
#pragma once

#include <stdbool.h>

enum { SONAME_SIZE = 64 }; // a longer one is cut

bool soname_of_file(const char *path, char name[SONAME_SIZE]);
