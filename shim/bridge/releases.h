// What the redirecting auditor knows of a process, and writes into libhiperr.so.
#pragma once

#include <stdint.h>

#define RELEASES_SYMBOL "hiperr_releases"

// A bit for each major release. Both stay 0 without --runtime.
struct releases {
  _Atomic uint32_t asked_for; // by the sonames that were linked with or opened
  _Atomic uint32_t loaded;
};
