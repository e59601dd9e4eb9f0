// The findings about an allocation itself: `overcommit`, and `crash`, which no record shows.
#pragma once

#include "cli/analysis/judge/incident.h"

// As report_add_crash describes its arguments.
struct incident crash_incident(const struct site *allocation, uint64_t bytes, const char *ending,
                               const char *keys);
