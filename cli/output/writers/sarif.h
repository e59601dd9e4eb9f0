// The report as SARIF 2.1.0.
#pragma once

#include "cli/output/writers/contents.h"

#include <stdio.h>

// False if not everything could be written.
bool write_sarif(const struct contents *contents, FILE *out);
