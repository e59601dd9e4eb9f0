// The streams that the program has created and destroyed. Takes no lock.
#pragma once

#include "shim/base/call.h"

// False if the table is full.
bool streams_created(uint64_t handle, bool is_non_blocking, int device);

// Before the call, as another thread may get the same address as soon as it is freed.
void streams_destroying(uint64_t handle, struct caller caller);
void streams_destroying_device(int device, struct caller caller);

bool stream_is_blocking(uint64_t handle);
int stream_device(uint64_t handle, int if_unknown);

// The return address is 0 for a stream that is alive or unknown.
struct caller stream_destroyer(uint64_t handle);
