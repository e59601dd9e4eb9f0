// What one function does about the result of a call that it makes.
#pragma once

#include "cli/analysis/flow/value.h"

#include <glib.h>

enum event_kind {
  EVENT_USE,        // the very code that the call returned is tested or passed on
  EVENT_MATCH,      // and it is found to equal a constant
  EVENT_NEXT_CALL,  // the runtime is called again
  EVENT_FIRST_CALL, // of an unknown function, where a drain would still be at once; `after` is 0 for a tail
                    // call
  EVENT_READ,       // the result is compared with that of this later read
};

struct event {
  enum event_kind kind;
  uint64_t after; // the address after the instruction, which for a call is its return address
};

struct reaction {
  bool used;       // other than by returning it; also in doubt
  bool acts_alone; // it takes a branch on the result and nothing else
  bool examines_outputs;
  bool drains; // some path reads the stored error before it does anything but call the runtime
  bool leaves_drain_to_caller; // some path returns before that

  // How the paths end. One leaves by an exception, a long jump or the like.
  bool returns, stops, leaves, is_unfinished;
  struct value returned;

  GArray *events;
  uint64_t course; // a hash of what the paths do, apart from testing the result and passing it on
};
