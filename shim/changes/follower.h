// Keeps the streams and the captures in step with the program's calls, and has just those calls go through C
// that it or a rule must see.
#ifndef HIPERR_PRELOAD_FOLLOWER_H
#define HIPERR_PRELOAD_FOLLOWER_H

#include "shim/base/call.h"

void follower_begin(void);
void follower_before(const struct call *call);
void follower_after(const struct call *call, int result);

bool call_ends_capture(const struct call *call);

#endif
