// The report as JSON.
#pragma once

#include "cli/output/writers/contents.h"

#include <stdio.h>

// False if not everything could be written.
bool write_json(const struct contents *contents, FILE *out);
