#pragma once

#include "common/record.h"

// Tells the user of something beside the findings, each text once: in the records, or on stderr if there are
// none. The cause is one of record.h.
__attribute__((format(printf, 2, 3))) void notice(const char *cause, const char *format, ...);
