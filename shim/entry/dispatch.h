// What the C code does with a call of the program's own.
#pragma once

#include "shim/base/call.h"

// Makes the call, and returns what the program is to get.
int dispatch_run(struct call *call);

// The same for a call that a wrapper has made itself.
int dispatch_finish(struct call *call, int result);
