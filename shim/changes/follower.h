// Keeps the streams and the captures in step with the program's calls, and has just those calls go through C
// that it or a change must see.
#pragma once

#include "shim/base/call.h"

void follower_begin(void);
void follower_before(const struct call *call);
void follower_after(const struct call *call, int result);

bool call_ends_capture(const struct call *call);
