// What the redirecting auditor knows of a process, and writes into libhiperr.so.
#ifndef HIPERR_PRELOAD_BRIDGE_RELEASES_H
#define HIPERR_PRELOAD_BRIDGE_RELEASES_H

#include <stdint.h>

#define RELEASES_SYMBOL "hiperr_releases"

// A bit for each major release. Both stay 0 without --runtime.
struct releases {
  _Atomic uint32_t asked_for; // by the sonames that were linked with or opened
  _Atomic uint32_t loaded;
};

#endif
