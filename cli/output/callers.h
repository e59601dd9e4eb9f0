// Which callers of a site the text shows.
#pragma once

#include "cli/analysis/sites/site.h"

// The callers (const struct frame *) of the calling frame that tell how it was reached, innermost first.
GPtrArray *telling_callers(const struct site *site);
