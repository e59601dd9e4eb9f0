#pragma once

#include "shim/base/call.h"

// The call that left an error, kept for the read that may find it.
struct origin {
  struct caller caller;  // with no return address if hiperr did not see the call
  struct module *module; // if it was looked up at the time
  uint64_t bytes;
  uint64_t call_number;
  unsigned cause;
};
