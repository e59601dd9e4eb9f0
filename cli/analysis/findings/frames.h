// Which frames of a site mean something to a person.
#pragma once

#include "cli/analysis/sites/site.h"

// Whether unrelated calls share this frame: generated code, and what ctypes calls every function through.
bool is_gateway(const struct frame *frame);

// The callers (const struct frame *) of the calling frame that tell how it was reached, innermost first.
GPtrArray *telling_callers(const struct site *site);
