// Questions to the runtime about devices. Where hiperr only watches, each overwrites the runtime's slots.
#pragma once

#include "shim/base/call.h"

enum { MAX_DEVICES = 256, NO_DEVICE = -1 };

int device_current(void);

// The device that an allocating call names, or else the current one.
int device_asked_for(const struct call *call);

int device_of_pointer(const void *pointer);
uintptr_t device_allocation_start(uintptr_t pointer);
bool device_stream_is_capturing(void *stream);

// The whole memory, or 0 if it is unknown. The runtime is asked once.
uint64_t device_size(int device);

// The field with the memory's size in the properties that a function of this role fills.
uint64_t *device_size_field(void *properties, unsigned role);
