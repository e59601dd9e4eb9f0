// The library's side of softgpu/api/observer.h. A mark is the site of a launch, an allocation or a free.
#pragma once

#include "shim/base/call.h"

// False if there is no software GPU, or it tells as little as a card does. Else the rest may be used.
bool observer_attach(void);

// Whether the calls of this role must be given to the next two.
bool observer_concerns(unsigned role);

// Returns the call's site, if it has taken one.
uint32_t observer_before(const struct call *call);
void observer_after(const struct call *call, int result);

// Before _exit or exec: lets the kernels that still run be checked. It may be used without a software GPU
// too.
void observer_before_ending(void);

// Whether the GPU has said that it can execute none of the program's kernels.
bool observer_has_no_code(void);
